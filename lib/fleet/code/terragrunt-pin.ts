import { versionLinesIn } from '@/lib/ci/version-lines'
import { childPath, type FileTree } from '@/lib/terraform/file-tree'
import { type Pin, pinFrom, type PinKind } from '@/lib/terraform/pins/pin'

const FILES: [string, PinKind][] = [
  ['.terragrunt-version', 'version-file'],
  ['.tgswitchrc', 'tfswitch'],
  ['.mise.toml', 'mise'],
  ['mise.toml', 'mise'],
  ['.tool-versions', 'tool-versions'],
]

/** The version of Terragrunt itself that a file of this folder pins. It is shown, and decides no verdict. */
export function terragruntPinIn(tree: FileTree, directory: string): Pin | null {
  const names = tree.files(directory)
  for (const [name, kind] of FILES.filter(([each]) => names.includes(each))) {
    const file = childPath(directory, name)
    const text = tree.read(file).text ?? ''
    const listsTools = kind === 'mise' || kind === 'tool-versions'
    const lines = versionLinesIn(listsTools ? text : text.replace(/^(?=[ \t]*v?\d)/gm, 'terragrunt '))
    const found = lines.find(({ program }) => program === 'terragrunt')
    if (found) return pinFrom(kind, null, found.version, file, found.line)
  }
  return null
}
