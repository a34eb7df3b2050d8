import { childPath, ROOT } from '@/lib/terraform/file-tree'
import type { Pin } from '@/lib/terraform/pins/pin'
import type { CiFiles } from './files'
import { ciPin } from './version-names'

/** Those that are nearest to running the stack come first. */
const BUILD_FILES = [
  /^(Jenkinsfile.*|(bitbucket-pipelines|cloudbuild.*|\.drone|\.travis|\.woodpecker|env0|\.?aqua)\.ya?ml)$/,
  /^([\w.-]+\.env|\.envrc)$/,
  /^((GNU)?[Mm]akefile|.+\.mk|[Jj]ustfile|Taskfile\.ya?ml|devbox\.json)$/,
  /^(Dockerfile.*|(docker-)?compose\.ya?ml|\.env|\.?devcontainer\.json)$/,
]

/** The version that a Makefile, a Dockerfile, an env file or the like sets for a folder and those below it. */
export function buildFilePinIn(files: CiFiles, directory: string): Pin | null {
  for (const folder of directory === ROOT ? [ROOT, '.devcontainer'] : [directory]) {
    const names = files.tree.files(folder)
    for (const name of BUILD_FILES.flatMap((pattern) => names.filter((each) => pattern.test(each)))) {
      const file = childPath(folder, name)
      const found = files.versionIn(file)
      if (found) return { ...ciPin(found.tool, found.version, { file, line: 1 }), kind: 'build-file' }
    }
  }
  return null
}
