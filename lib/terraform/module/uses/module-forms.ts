import { attributeOf, blocksOf, type Expression } from '@/lib/hcl/ast'
import { booleanOf } from '@/lib/hcl/values'
import { referencesIn, walkAttributes } from '@/lib/hcl/walk'
import { constantOf, type ModuleConfig } from '../config'
import { isOverrideFile, type ModuleFile, positionIn } from '../files'
import { callsIn } from './expression-names'
import type { FeatureUse } from './recorder'

export function laterRequirementBlocks(files: readonly ModuleFile[]): FeatureUse[] {
  return files
    .filter(({ name }) => !isOverrideFile(name))
    .flatMap((file) =>
      blocksOf(file.hcl.body, 'terraform')
        .flatMap(({ body }) => blocksOf(body, 'required_providers'))
        .map(({ line }): FeatureUse => ({ feature: 'second-required-providers', ...positionIn(file, line) })),
    )
    .slice(1)
}

export function variablesInSources(config: ModuleConfig): FeatureUse[] {
  return [...config.calls.values()].flatMap(({ body, file, line }): FeatureUse[] => {
    const roots = ['source', 'version'].flatMap((name) => attributeOf(body, name)?.value ?? [])
    const isConst = (name: string): boolean =>
      booleanOf(constantOf(attributeOf(config.variables.get(name)?.body, 'const')?.value)) === true
    return variablesBehind(roots, config).every(isConst) ? [] : [{ feature: 'module-source-variable', file, line }]
  })
}

function variablesBehind(roots: Expression[], { locals }: ModuleConfig): string[] {
  const expressions = new Set(roots)
  const variables: string[] = []
  for (const expression of expressions) {
    for (const [root, name = ''] of referencesIn(expression)) {
      const local = root === 'local' && locals.get(name)
      if (local) expressions.add(local)
      if (root === 'var') variables.push(name)
    }
  }
  return variables
}

/** For a root module. The backend block of any other is not evaluated. */
export function expressionsInBackend({ backend }: ModuleConfig): FeatureUse[] {
  if (!backend) return []
  let hasExpression = false
  walkAttributes(backend.body, ({ value }) => {
    const roots = referencesIn(value).map(([root]) => root ?? '')
    hasExpression ||= callsIn(value).length > 0 || roots.some((root) => /^(var|local|path|terraform|tofu)$/.test(root))
  })
  return hasExpression ? [{ feature: 'backend-expression', file: backend.file, line: backend.line }] : []
}

/** For a root module. */
export function deprecatedOutputs({ outputs }: ModuleConfig): FeatureUse[] {
  return [...outputs.values()]
    .filter(({ body }) => attributeOf(body, 'deprecated'))
    .map(({ file, line }) => ({ feature: 'deprecated-root-output', file, line }))
}

/** @param config as OpenTofu loads it. Settings that are meant for OpenTofu alone are no loss to Terraform. */
export function codeOnlyForTofu({ files }: ModuleConfig, forTerraform: ModuleConfig): FeatureUse[] {
  const stemOf = ({ name }: ModuleFile): string => name.replace(/\.(tf|tofu)(\.json)?$/, '')
  const loaded = new Set(forTerraform.files.map(stemOf))
  return files.flatMap((file): FeatureUse[] => {
    const block = file.hcl.body.blocks.find(({ type }) => type !== 'terraform' && type !== 'language')
    return block && !loaded.has(stemOf(file))
      ? [{ feature: 'code-only-for-tofu', ...positionIn(file, block.line) }]
      : []
  })
}
