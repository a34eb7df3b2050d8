import { uniqueBy } from '@/lib/common/collections'
import type { FileTree } from '@/lib/terraform/file-tree'
import type { FeatureUse } from '@/lib/terraform/module/features'
import { ModuleInstance, nodeFor } from '@/lib/terraform/module/instance'
import type { ModuleLoader, ModuleNode } from '@/lib/terraform/module/tree'
import { importsIntoAbsentModules } from '@/lib/terraform/module/uses/import-targets'
import { codeOnlyForTofu, deprecatedOutputs, expressionsInBackend } from '@/lib/terraform/module/uses/module-forms'
import { usesInTestFiles } from '@/lib/terraform/module/uses/test-files'
import type { Tool } from '@/lib/terraform/version'
import type { RootFeatureUse } from '../model'
import type { RepoContext } from './repo-context'
import type { SurveySubject } from './survey-subject'

const TOOLS: readonly Tool[] = ['terraform', 'opentofu']

/** What counts only because a module is the root of this stack, or with this stack's inputs. */
export function rootFeaturesOf(
  { root, inputs, run, placeOf }: SurveySubject,
  { modules }: RepoContext,
): RootFeatureUse[] {
  const loadedBy = (tool: Tool): FeatureUse[] => {
    const node = nodeFor(tool, root)
    const hasImports = node.config.files.some(({ hcl }) => hcl.body.blocks.some(({ type }) => type === 'import'))
    return [
      ...expressionsInBackend(node.config),
      ...deprecatedOutputs(node.config),
      ...modules.refusedSensitiveValues(node),
      ...(hasImports ? importsIntoAbsentModules(new ModuleInstance(node, inputs, { ...run, tool })) : []),
    ]
  }
  const uses: RootFeatureUse[] = [
    ...(root.forTofu ? TOOLS.flatMap((tool) => loadedBy(tool).map((use) => ({ ...use, tool }))) : loadedBy(run.tool)),
    ...(root.forTofu ? codeOnlyForTofu(root.forTofu.config, root.config) : []),
    ...usesInTestsOf(root, root.package.tree, root.directory, modules.loader),
  ]
  const placed = uses.map((use) => {
    const { file, line } = placeOf(use)
    return { ...use, file: `/${file}`, line }
  })
  return uniqueBy(placed, (use) => JSON.stringify(use))
}

export function usesInTestsOf(
  { config }: ModuleNode,
  tree: FileTree,
  directory: string,
  loader: ModuleLoader,
): RootFeatureUse[] {
  return usesInTestFiles({ tree, directory, config, configOf: (other) => loader.configOf(tree, other, 'terraform') })
}
