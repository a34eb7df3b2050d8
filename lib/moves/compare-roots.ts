import { required } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { Budget } from '@/lib/hcl/scope'
import type { HclObject } from '@/lib/hcl/values'
import { parseAddress } from '@/lib/terraform/address'
import { featureStatus } from '@/lib/terraform/compatibility/features'
import { type FileTree, MountedTree, ROOT } from '@/lib/terraform/file-tree'
import { OutlineBuilder } from '@/lib/terraform/module/build-outline'
import { filesLoadedBy } from '@/lib/terraform/module/files'
import { ModuleInstance } from '@/lib/terraform/module/instance'
import type { ModuleLibrary } from '@/lib/terraform/module/library'
import { type OutlineTree, outlineTree } from '@/lib/terraform/module/outline-tree'
import { type Expansions, surveyModule } from '@/lib/terraform/module/survey'
import { ModuleLoader } from '@/lib/terraform/module/tree'
import { automaticVariableFiles, inputsFrom, readSettingsFile } from '@/lib/terraform/module/variable-files'
import { DEFAULT_WORKSPACE } from '@/lib/terraform/state/location'
import type { StateSummary } from '@/lib/terraform/state/summary'
import { type Release, type Tool, toolName } from '@/lib/terraform/version'
import { modulesIn } from './declarations'
import { replay } from './replay'
import { ANY_KEY, canMatch, describePlace, explicitStatements, type Statement } from './statements'
import { type SuggestedMove, suggestMoves } from './suggest'
import type { MoveError, Replay, ReplayInput } from './types'

export interface RootModule {
  tree: FileTree
  directory: string
  /** What a run supplies beside the automatic variable files. Paths start at the top of the tree. */
  inputs?: { environment: HclObject; varFiles: string[]; variables: HclObject }
}

export interface RootComparison {
  state: StateSummary
  /** The code that was last applied. */
  from: RootModule
  /** The code to plan. As in Terraform, it and the state alone decide the outcome. */
  to: RootModule
  using: Release
  library: ModuleLibrary
}

export interface RootReplay {
  replay: Replay
  suggestions: SuggestedMove[]
  notes: string[]
  /** What was not read, or not replayed, and so may hide a lost object. */
  gaps: string[]
  /** A module has not been fetched yet: fetch what the library was asked for, and call again. */
  pending: boolean
}

interface LoadedRoot {
  code: OutlineTree
  expansions: () => Expansions
  /** Why variable files could not be read. */
  faults: string[]
  pending: boolean
}

/** What planning one root module would do to a state that another wrote. */
export function replayRoots({ state, from, to, using, library }: RootComparison): RootReplay {
  const [before, after] = [loadRoot(from, 'old', using.tool, library), loadRoot(to, 'new', using.tool, library)]
  const input: ReplayInput = { resources: state.resources, code: after.code, expansions: after.expansions(), using }
  const outdated = outdatedSyntax(after.code, using)
  const result: Replay = outdated.length > 0 ? { ok: false, errors: outdated } : replay(input)
  const unreadFiles = [...after.faults, ...syntaxErrors(after.code)]
  const hasUnknown = result.ok && result.instances.some(({ outcome }) => outcome === 'unknown')
  return {
    replay: result,
    suggestions: result.ok ? suggestMoves(result.instances, input) : [],
    notes: [...unreadFiles, ...unreadModules(after.code), ...deletedBlocks(before.code, input, result)],
    gaps: [
      ...unreadFiles,
      ...(hasUnknown ? unreadModules(after.code) : []),
      ...(result.ok ? [] : ['The configuration would be rejected, so nothing was simulated.']),
    ],
    pending: before.pending || after.pending,
  }
}

function loadRoot(
  { tree, directory, inputs }: RootModule,
  age: string,
  tool: Tool,
  library: ModuleLibrary,
): LoadedRoot {
  // A wrong folder would otherwise read as code that destroys everything.
  if (filesLoadedBy(tool, tree.files(directory)).length === 0) {
    throw new UserError(`The folder of the ${age} code holds no files that ${toolName(tool)} loads.`)
  }
  const modulePackage = { key: `the ${age} code`, tree, root: ROOT }
  const node = new ModuleLoader(library).load(modulePackage, directory)
  const builder = new OutlineBuilder()
  const code = required(outlineTree(tool, builder.outlines, builder.idOf(node)))

  const budget = new Budget()
  const paths = [...automaticVariableFiles(tree, directory), ...(inputs?.varFiles ?? [])]
  const variableFiles = paths.map((path) => readSettingsFile(tree, path, budget))
  const layers = inputs ? [inputs.environment, ...variableFiles, inputs.variables] : variableFiles
  const home = { mount: new MountedTree(tree, '/repo'), packageKey: modulePackage.key, directory }
  const root = new ModuleInstance(node, inputsFrom(layers), { tool, workspace: DEFAULT_WORKSPACE, budget, home })
  return {
    code,
    expansions: () => surveyModule(root).expansions,
    faults: variableFiles.flatMap(({ missing }) => (missing ? [`Variables are not known: ${missing.reason}.`] : [])),
    pending: node.pending,
  }
}

/** The parser takes the forms of 0.11, so a slip such as a missing line break can pass for one. */
function outdatedSyntax(code: OutlineTree, using: Release): MoveError[] {
  if (featureStatus('legacy-syntax', using) !== 'error') return []
  return modulesIn(code).flatMap(({ path, tree }) =>
    tree.outline.features
      .filter(({ feature }) => feature === 'legacy-syntax')
      .map((use) => ({ summary: 'Invalid syntax', detail: `${describePlace(path, use)}: only 0.11 parses this` })),
  )
}

function syntaxErrors(code: OutlineTree): string[] {
  return modulesIn(code).flatMap(({ path, tree }) =>
    tree.outline.errors.map((error) => `${describePlace(path, error)} does not parse: ${error.message}.`),
  )
}

function unreadModules(code: OutlineTree): string[] {
  return modulesIn(code).flatMap(({ path, tree }) =>
    tree.outline.calls
      .filter(({ link }) => link.problem !== null)
      .map(({ name, link }) => `${[...path, `module.${name}`].join('.')} could not be read: ${link.problem}.`),
  )
}

/** The `moved` blocks that the new code dropped. One is harmless once the state no longer holds its source. */
function deletedBlocks(before: OutlineTree, input: ReplayInput, result: Replay): string[] {
  if (!result.ok) return []
  const endsOf = ({ from, to }: Statement): string =>
    JSON.stringify([...from, null, ...to].map((step) => step && [step.name, step.key === ANY_KEY || step.key]))
  const kept = new Set(explicitStatements(input.code).map(endsOf))
  const deleted = explicitStatements(before).filter((statement) => !kept.has(endsOf(statement)))
  if (deleted.length === 0) return []
  const destroyed = result.instances
    .filter(({ outcome }) => outcome === 'destroyed')
    .map(({ finalAddress }) => parseAddress(finalAddress) ?? [])
  return deleted.map(({ from, label }) => {
    const consequence = destroyed.some((address) => canMatch(from, address, from.length))
      ? 'This state still needs it: apply the old code first, or restore the block.'
      : 'Any state that has not applied it yet would lose those objects.'
    return `The moved block ${label} is gone. ${consequence}`
  })
}
