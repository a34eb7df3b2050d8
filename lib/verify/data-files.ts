import { unique } from '@/lib/common/collections'
import { NEVER_CODE } from '@/lib/fleet/code/code-folders'
import { childPath, type FileTree, parentPath, resolvePath } from '@/lib/terraform/file-tree'
import { asRelativePath } from '@/lib/terraform/module/data-files'
import { isModuleFile } from '@/lib/terraform/module/files'
import { UNIT_FILES } from '@/lib/terragrunt/context'

const MAX_PATH_LENGTH = 300
/** The binary would load these, or they are state. */
const NOT_DATA = /\.tfstate(\.|$)|\.tfvars(\.json)?$|\.(tf|tofu)(test|mock)\.(hcl|json)$|^\.terraform|^\..*-version$/

function isCode(name: string): boolean {
  return isModuleFile(name) || UNIT_FILES.includes(name)
}

function isData(name: string): boolean {
  return !isCode(name) && !NOT_DATA.test(name)
}

/**
 * The files that a module may read. `validate` evaluates `file()`, and the path can be put together anywhere, so every
 * string of the code is tried as one. Of a folder, all is taken that is not another module.
 */
export function dataFilesOf(tree: FileTree, directory: string, strings: Iterable<string>): string[] {
  const [files, folders] = [new Set<string>(), new Set<string>()]
  for (const text of strings) {
    if (text === '' || text.length > MAX_PATH_LENGTH || /\n|:\/\//.test(text)) continue
    const path = resolvePath(directory, asRelativePath(text))
    if (path === null || path.split('/').some((name) => NEVER_CODE.has(name))) continue
    const kind = tree.kind(path)
    if (kind === 'file' && !/\.tfstate(\.|$)/.test(path)) files.add(path)
    else if (kind === 'directory') folders.add(path)
    // The start of a name, as in "${path.module}/policies/bucket-${var.name}.json".
    else if (/^\.*\//.test(text)) folders.add(parentPath(path))
  }
  for (const folder of folders) {
    for (const name of tree.files(folder).filter(isData)) files.add(childPath(folder, name))
    for (const name of tree.directories(folder)) {
      const below = childPath(folder, name)
      if (!NEVER_CODE.has(name) && !tree.files(below).some(isCode)) folders.add(below)
    }
  }
  return unique(files)
}
