import { isMap, isScalar, isSeq, parseDocument, visit } from 'yaml'
import { append, unique } from '@/lib/common/collections'
import { childPath, type FileTree } from '@/lib/terraform/file-tree'
import type { MissingInput } from '../causes'
import { isSampleFile, looksSecret } from './names'

const CI_FOLDERS = ['.github/workflows', '.circleci', '.buildkite', '.gitlab/ci', 'ci', 'pipelines']
const SCRIPT_FOLDERS = ['.', 'scripts', 'bin', 'tools', 'support', 'hack']
const SCRIPT_FILE = /^(\.env(rc|\..+)?|.+\.env|(GNU)?[Mm]akefile|[Jj]ustfile|Jenkinsfile|\.?mise\.toml|.+\.(sh|mk))$/
const YAML_FILE = /\.ya?ml$/
/** Outside the folders of CI systems, most YAML is for other programs. */
const CI_FILE = /(^|[._-])(ci|buildspec|pipelines?|taskfile|atlantis|travis|cloudbuild)[._-]/i
/** Larger files are data, not scripts. */
const MAX_LENGTH = 200_000
const MAX_VALUES = 50
const MAX_REFERENCE_DEPTH = 4

const VALUE = String.raw`["']?((?:\$\{\{[^{}\n]*\}\}|[^\s"';\\])+)`
const SHELL_ASSIGNMENT = new RegExp(String.raw`(?:^|["'\s])([A-Za-z_]\w*)(?: *[:?]= *| = |=)${VALUE}`, 'gm')
const OPTION = new RegExp(String.raw`-(var|backend-config)[= ]+["']?([\w-]+)=${VALUE}`, 'g')
const FILE_OPTION = new RegExp(String.raw`(-var-file|-backend-config)[= ]+${VALUE}`, 'g')
const REFERENCE = /\$\{\{ *(?:[\w-]+\.)*?(env|matrix|inputs|parameters)\.([\w-]+) *\}\}|\$\{(\w+)\}|\$\((\w+)\)|\$(\w+)/
/** What a bucket, a key, a ref or an environment can be called. */
const IDENTIFIER = /^\w[\w./:-]{0,199}$/

/** What one script, CI file or env file assigns, by name. Options go by `-var NAME` and `-backend-config NAME`. */
export interface Assignments {
  file: string
  values: Map<string, string[]>
}

/** Reads them as text. Nothing is run. */
export function assignmentsAt(tree: FileTree, directory: string): Assignments[] {
  const filesIn = (name: string): string[] => {
    const folder = name === '.' ? directory : childPath(directory, name)
    const isRead = (file: string): boolean =>
      YAML_FILE.test(file) ? CI_FOLDERS.includes(name) || CI_FILE.test(file) : SCRIPT_FILE.test(file)
    const names = tree.kind(folder) === 'directory' ? tree.files(folder) : []
    return names.filter((file) => isRead(file) && !isSampleFile(file)).map((file) => childPath(folder, file))
  }
  return [...SCRIPT_FOLDERS, ...CI_FOLDERS]
    .flatMap(filesIn)
    .map((file) => ({ file, values: valuesIn(file, tree.read(file).text ?? '') }))
}

function valuesIn(file: string, text: string): Map<string, string[]> {
  const values = new Map<string, string[]>()
  if (text.length > MAX_LENGTH) return values
  const code = text.replace(/^[ \t]*#.*/gm, '')
  for (const [, option, name, value = ''] of code.matchAll(OPTION)) append(values, `-${option} ${name}`, value)
  for (const [, name = '', value = ''] of code.replace(OPTION, '').matchAll(SHELL_ASSIGNMENT))
    append(values, name, value)
  for (const [, option = '', path = ''] of code.matchAll(FILE_OPTION))
    if (!path.includes('=')) append(values, option, path)
  if (!YAML_FILE.test(file)) return values
  const document = parseDocument(text, { schema: 'failsafe', uniqueKeys: false })
  if (document.errors.length > 0) return values
  visit(document, {
    Pair(_, { key, value }) {
      // An input of a workflow lists what it can be.
      const given: unknown = isMap(value) ? (value.get('options', true) ?? value.get('default', true)) : value
      for (const item of isSeq(given) ? given.items : [given])
        if (isScalar(key) && isScalar(item)) append(values, String(key.value), String(item.value))
    },
  })
  return values
}

/** The values that the files give an input, with references to their other variables followed. */
export function valuesAssigned(
  { setting, name }: MissingInput,
  files: Assignments[],
): { value: string; file: string }[] {
  const names = { env: [name], vars: [`TF_VAR_${name}`, `-var ${name}`], backend: [`-backend-config ${name}`] }[setting]
  return files.flatMap(({ file, values }) =>
    unique(names.flatMap((one) => valuesOf(one, values, 0)))
      .filter((value) => IDENTIFIER.test(value))
      .map((value) => ({ value, file })),
  )
}

function valuesOf(name: string, values: Map<string, string[]>, depth: number): string[] {
  if (depth > MAX_REFERENCE_DEPTH || looksSecret(name)) return []
  const expand = (text: string, references: number): string[] => {
    const match = REFERENCE.exec(text)
    if (!match) return [text]
    if (references >= MAX_REFERENCE_DEPTH) return []
    const referred = match[2] ?? match[3] ?? match[4] ?? match[5] ?? ''
    return (referred === name ? [] : valuesOf(referred, values, depth + 1))
      .flatMap((value) => expand(text.split(match[0]).join(value), references + 1))
      .slice(0, MAX_VALUES)
  }
  return unique(unique(values.get(name) ?? []).flatMap((text) => expand(text, 0))).slice(0, MAX_VALUES)
}

/**
 * The files that the scripts pass with an option, as globs with `*` for each variable. What leads up to the path, such
 * as `../` or `$ROOT/`, is left out.
 */
export function filesPassedWith(option: '-var-file' | '-backend-config', files: Assignments[]): string[] {
  const globs = files
    .flatMap(({ values }) => values.get(option) ?? [])
    .map((path) => path.replace(/\$+(\{\{.*?\}\}|\{.*?\}|\(.*?\)|\w+)/g, '*').replace(/^((\*|\.\.?)?\/)+/, ''))
  return unique(globs).filter((glob) => /^[\w*./-]+\.\w+$/.test(glob) && /\w/.test(glob.replace(/\.\w+$/, '')))
}
