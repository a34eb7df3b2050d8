import type { HclFile } from '@/lib/hcl/ast'
import type { FileAccess } from '@/lib/hcl/functions/files'
import type { JsonSchema } from '@/lib/hcl/parse-json'
import type { Budget } from '@/lib/hcl/scope'
import { type Fault, faultsOf, Unknown, type Value } from '@/lib/hcl/values'
import { childPath, type FileTree, type MountedTree } from '@/lib/terraform/file-tree'
import { readSettingsFile } from '@/lib/terraform/module/variable-files'
import type { Place } from '@/lib/terraform/pins/pin'

export const UNIT_FILES = ['terragrunt.hcl.json', 'terragrunt.hcl']
export const STACK_FILE = 'terragrunt.stack.hcl'
export const VALUES_FILE = 'terragrunt.values.hcl'
export const AUTOINCLUDE_FILE = 'terragrunt.autoinclude.hcl'
export const GENERATED_FOLDER = '.terragrunt-stack'

export const TERRAGRUNT_JSON: JsonSchema = {
  blocks: {
    locals: {},
    terraform: { blocks: { extra_arguments: { labels: 1 } } },
    dependency: { labels: 1 },
    dependencies: {},
    generate: { labels: 1 },
    feature: { labels: 1 },
  },
}

/** What every file that one unit loads has in common. */
export interface TerragruntContext {
  mount: MountedTree
  /** The absolute path that `get_repo_root()` gives. It lies above the mount when a repo's subfolder is scanned. */
  repoRoot: string
  /** Where the repo itself is cloned from, if that is known. */
  remoteUrl: string | null
  parse(path: string): HclFile
  /** All that `get_env()` sees. */
  env: Readonly<Record<string, string>>
  /** Collects the names that it does not see, with the defaults that it gives for them. */
  envDefaults?: Map<string, string>
  budget: Budget
  /** The folder of the unit being read. */
  originalDirectory: string
  /** What a stack file would write into that folder's values file. */
  givenValues?: Value
  /** The path of each file that a function has read, by its content. */
  filesRead?: Map<string, string>
  report(problem: FileProblem): void
}

export type { Place }

export interface FileProblem extends Place {
  message: string
  /** Set when the file can do nothing but choose the version. */
  hides?: 'pin'
}

/** A fault is shown at its own file, or else at the place that needs the value. */
export function problemOf({ message, place }: Fault, { file, line }: Place): FileProblem {
  return { ...(place ?? { file, line }), message }
}

/** For settings that are taken to have their default when they are not known. */
export function reportFaults(context: TerragruntContext, place: Place, ...values: (Value | undefined)[]): void {
  for (const fault of faultsOf(...values)) context.report(problemOf(fault, place))
}

export function unitFileIn(tree: FileTree, directory: string): string | null {
  const names = tree.files(directory)
  const name = UNIT_FILES.find((candidate) => names.includes(candidate))
  return name ? childPath(directory, name) : null
}

/** The `values` that a file in the folder gives. */
export function valuesIn(context: TerragruntContext, directory: string): Value | undefined {
  const {
    mount: { tree },
    budget,
    originalDirectory,
    givenValues,
  } = context
  if (directory === originalDirectory && givenValues !== undefined) return givenValues
  if (!tree.files(directory).includes(VALUES_FILE)) return undefined
  return readSettingsFile(tree, childPath(directory, VALUES_FILE), budget)
}

export function fileAccessFrom({ mount, filesRead }: TerragruntContext, directory: string): FileAccess {
  const access = mount.accessFrom(directory)
  return {
    ...access,
    read(written) {
      const result = access.read(written)
      if (!(result instanceof Unknown)) filesRead?.set(result.content, result.file)
      return result
    },
  }
}
