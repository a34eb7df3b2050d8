import picomatch from 'picomatch'
import { baseName, childPath, parentPath, resolvePath, ROOT } from '@/lib/terraform/file-tree'
import type { Pin } from '@/lib/terraform/pins/pin'
import type { CiFiles } from './files'
import { ciPin } from './version-names'

/** Those that are nearest to running the stack come first. */
const BUILD_FILES = [
  /^(Jenkinsfile.*|(bitbucket-pipelines|cloudbuild.*|\.drone|\.travis|\.woodpecker|env0)\.ya?ml)$/,
  /^([\w.-]+\.env|\.envrc)$/,
  /^((GNU)?[Mm]akefile|.+\.mk|[Jj]ustfile|Taskfile\.ya?ml|devbox\.json)$/,
  /^(Dockerfile.*|(docker-)?compose\.ya?ml|\.env|\.?devcontainer\.json)$/,
]

/** The version that a Makefile, a Dockerfile, an env file or the like sets for a folder and those below it. */
export function buildFilePinIn(files: CiFiles, directory: string): Pin | null {
  const folders = directory === ROOT ? [ROOT, '.devcontainer'] : [directory]
  const buildFiles = folders.flatMap((folder) => BUILD_FILES.flatMap((pattern) => filesIn(files, folder, pattern)))
  for (const file of [...aquaFilesIn(files, directory), ...buildFiles]) {
    const found = files.versionIn(file)
    if (found) return { ...ciPin(found.tool, found.version, { file, line: 1 }), kind: 'build-file' }
  }
  return null
}

function filesIn({ tree }: CiFiles, folder: string, pattern: RegExp): string[] {
  return tree.files(folder).flatMap((name) => (pattern.test(name) ? childPath(folder, name) : []))
}

/** The configuration that aqua finds in a folder, and the files that it imports. */
function aquaFilesIn(files: CiFiles, directory: string): string[] {
  const below = files.tree.directories(directory).filter((name) => /^\.?aqua$/.test(name))
  const configs = [directory, ...below.map((name) => childPath(directory, name))].flatMap((folder) =>
    filesIn(files, folder, /^\.?aqua\.ya?ml$/),
  )
  return configs.flatMap((file) => {
    const config = files.yaml(file)
    const globs = [
      ...config.get('packages').items.map((entry) => entry.get('import').value),
      ...config.get('import_dir').list.map(({ value }) => `${value}/*.{yml,yaml}`),
    ].flatMap((glob) => (glob && resolvePath(parentPath(file), glob)) || [])
    return [file, ...globs.flatMap((glob) => filesIn(files, parentPath(glob), picomatch.makeRe(baseName(glob))))]
  })
}
