import { Budget } from '@/lib/hcl/scope'
import { HclObject } from '@/lib/hcl/values'
import { ancestry, baseName, childPath, type FileTree } from '@/lib/terraform/file-tree'
import { isModuleFile } from '@/lib/terraform/module/files'
import { automaticAmong, parseSettings } from '@/lib/terraform/module/variable-files'
import { unitFileIn } from '@/lib/terragrunt/context'
import { fitsFolder } from '../code/backend-file-fit'
import { isExampleFile } from '../run-settings'
import { isSampleFile } from './names'
import type { FoundVarFile } from './types'

const VAR_FILE = /\.tfvars(\.json)?(\.(example|sample|template|tmpl|tpl|dist))?$/
const BACKEND_FILE = /\.(tfbackend|backend|hcl|conf|config|cfg)$/
const SETTINGS_FOLDER =
  /^[._]?(tf[-_]?)?(configs?|configurations?|vars|variables|values|envs?|environments?|settings|params|parameters|data|common|globals?|shared|accounts?|stages?|workspaces?|backends?|deploy(ments?)?)$/i
const SHARED_SETTINGS_FOLDER = /^_?(configs?|vars|variables|tfvars|settings)$/i
const SEARCH_DEPTH = 3

/** A var file, or a file for `init -backend-config`. */
export interface VarFile {
  file: string
  /** What it sets. */
  names: string[]
}

/** The files that the stacks in and below a folder could be given: in it, and in subfolders that hold no code. */
export function varFilesAt(tree: FileTree, directory: string, isOwnFolder: boolean): VarFile[] {
  const hasCode = (folder: string): boolean => tree.files(folder).some(isModuleFile) || !!unitFileIn(tree, folder)
  // A folder of settings may hold `.tf` files for stacks to link to.
  const isForSettings = (folder: string): boolean =>
    SHARED_SETTINGS_FOLDER.test(baseName(folder)) && !unitFileIn(tree, folder)
  const below = (folder: string, depth: number): string[] =>
    tree
      .directories(folder)
      .filter((name) => (depth > 1 || isOwnFolder ? !name.startsWith('.') : SETTINGS_FOLDER.test(name)))
      .map((name) => childPath(folder, name))
      .filter((child) => !hasCode(child) || (depth === 1 && isForSettings(child)))
      .flatMap((child) => [child, ...(depth < SEARCH_DEPTH ? below(child, depth + 1) : [])])
  // Beside code, `terraform.tfvars` is that code's own, and Terraform loads it unasked.
  const isTaken = (folder: string, name: string): boolean => hasCode(folder) && automaticAmong([name]).length > 0
  return [directory, ...below(directory, 1)]
    .flatMap((folder) =>
      tree
        .files(folder)
        .filter((name) => (isVarFile(name) || BACKEND_FILE.test(name)) && !isTaken(folder, name))
        .map((name) => childPath(folder, name)),
    )
    .flatMap((file) => readVarFile(tree, file))
}

/** Nothing for a name that no pattern in tfleet.yaml can spell, or for a sample that printed commands would take as real. */
export function readVarFile(tree: FileTree, file: string): VarFile[] {
  if (/[{}]/.test(file) || (isSampleFile(file) && !isExampleFile(file))) return []
  return [{ file, names: parseSettings(file, tree.read(file), new Budget()).keys() }]
}

export function isVarFile(file: string): boolean {
  return VAR_FILE.test(file)
}

/**
 * The files that could give a folder a variable, in groups from the likeliest on: near before far, and samples such as
 * `common.tfvars.example` last.
 */
export function varFilesSetting(
  name: string,
  directory: string,
  tree: FileTree,
  filesAt: (folder: string) => VarFile[],
): { below: string; files: VarFile[] }[] {
  const levels = ancestry(directory).map((below) => ({
    below,
    files: filesAt(below).filter(
      ({ file, names }) =>
        isVarFile(file) && names.includes(name) && fitsFolder(tree, file, new HclObject(), directory, isBaseFile(file)),
    ),
  }))
  return [false, true]
    .flatMap((samples) =>
      levels.map(({ below, files }) => ({ below, files: files.filter(({ file }) => isSampleFile(file) === samples) })),
    )
    .filter(({ files }) => files.length > 0)
}

/** Such a file holds what the environments have in common, and is not one of them. */
export function isBaseFile(file: string): boolean {
  return /(^|[._-])(common|globals?|defaults?|base|all)[._-]/i.test(baseName(file))
}

/** Samples first, since any real value outranks them; then files for many stacks, and last a stack's own. */
export function inOrderOfPrecedence<Found extends FoundVarFile>(files: Found[]): Found[] {
  const rank = ({ file, shared }: Found): number => {
    if (isSampleFile(file)) return 0
    if (shared) return ancestry(shared.below).length
    return isBaseFile(file) ? Number.MAX_SAFE_INTEGER - 1 : Number.MAX_SAFE_INTEGER
  }
  return files.toSorted((a, b) => rank(a) - rank(b))
}
