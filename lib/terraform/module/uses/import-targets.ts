import { attributeOf, blocksOf, type Expression } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import type { Scope } from '@/lib/hcl/scope'
import { textOf, Unknown, type Value } from '@/lib/hcl/values'
import type { FeatureId } from '../../compatibility/features'
import { positionIn } from '../files'
import type { ModuleInstance } from '../instance'
import type { FeatureUse } from './recorder'

type Token = string | { key: Value }

/** Import blocks of the root module whose address leads through a module instance that does not exist. */
export function importsIntoAbsentModules(root: ModuleInstance): FeatureUse[] {
  return root.node.config.files.flatMap((file) =>
    blocksOf(file.hcl.body, 'import').flatMap(({ body, line }) => {
      const to = attributeOf(body, 'to')?.value
      const instances = root.scope.expand(body)
      // A `for_each` that is not known may well be empty just when the module is.
      if (!to || instances instanceof Unknown) return []
      const features = instances.flatMap(({ scope }) => faultAlong(tokensOf(to, scope), root) ?? [])
      return [...new Set(features)].map((feature) => ({ feature, ...positionIn(file, line) }))
    }),
  )
}

function tokensOf(address: Expression, scope: Scope): Token[] {
  const tokens: Token[] = []
  for (let step = address; ; step = step.target) {
    if (step.kind === 'variable') return [step.name, ...tokens.reverse()]
    if (step.kind === 'attribute') tokens.push(step.name)
    else if (step.kind === 'index') tokens.push({ key: evaluate(step.key, scope) })
    else return []
  }
}

function faultAlong([keyword, name, ...rest]: Token[], module: ModuleInstance): FeatureId | null {
  if (keyword !== 'module' || typeof name !== 'string') return null
  const call = module.node.config.calls.get(name)
  const instances = call ? module.scope.expand(call.body) : []
  if (instances instanceof Unknown) return 'import-into-module-of-unknown-count'
  if (instances.length === 0) return 'import-into-absent-module'
  const [next] = rest
  const key = typeof next === 'object' ? next.key : null
  if (key instanceof Unknown) return null
  const instance = instances.find((candidate) => textOf(candidate.key) === textOf(key))
  if (!instance) return 'import-into-absent-instance'
  const child = module.child(name, instance)
  return child && faultAlong(typeof next === 'object' ? rest.slice(1) : rest, child)
}
