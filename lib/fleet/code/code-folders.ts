import { matchesAny } from '@/lib/config/globs'
import { childPath, type FileTree, ROOT } from '@/lib/terraform/file-tree'
import { isModuleFile } from '@/lib/terraform/module/files'
import { GENERATED_FOLDER, STACK_FILE, UNIT_FILES } from '@/lib/terragrunt/context'

/** `test` is not among them, since it is as often an environment. */
export const SHARED_CODE_FOLDER = /(^|\/)_?(modules?|examples|tests|fixtures|templates?|skeleton)(\/|$)|\{\{/
const BACKEND_BLOCK = /^[^#\n]*\b(backend\s+"?\w+"?\s*\{|cloud\s*\{|"(backend|cloud)"\s*:)/m

/** Copies and templates that tools keep: Boilerplate's, Infracost's and Checkov's among them. */
export const NEVER_CODE = new Set([
  '.git',
  '.tfleet',
  '.terraform',
  '.terragrunt-cache',
  GENERATED_FOLDER,
  '.boilerplate',
  '.infracost',
  '.external_modules',
  'node_modules',
])

/** Every folder that holds Terraform or Terragrunt files, parents first. */
export function codeFolders(tree: FileTree, exclude: readonly string[]): string[] {
  const found: string[] = []
  const waiting = [ROOT]
  for (let directory = waiting.pop(); directory !== undefined; directory = waiting.pop()) {
    if (tree.files(directory).some((name) => isTerragruntFile(name) || isModuleFile(name))) found.push(directory)
    for (const name of tree.directories(directory).toReversed()) {
      const path = childPath(directory, name)
      if (!NEVER_CODE.has(name) && !matchesAny(exclude, path)) waiting.push(path)
    }
  }
  return found
}

/** Whether any folder that may be a stack has a Terragrunt file, or a `backend` or `cloud` block. It parses nothing. */
export function declaresAnyBackend(tree: FileTree): boolean {
  const declares = (folder: string, name: string): boolean =>
    isModuleFile(name) ? BACKEND_BLOCK.test(tree.read(childPath(folder, name)).text ?? '') : isTerragruntFile(name)
  return codeFolders(tree, []).some(
    (folder) => !SHARED_CODE_FOLDER.test(folder) && tree.files(folder).some((name) => declares(folder, name)),
  )
}

function isTerragruntFile(name: string): boolean {
  return UNIT_FILES.includes(name) || name === STACK_FILE
}
