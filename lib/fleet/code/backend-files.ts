import { posix } from 'node:path'
import { matchesAny } from '@/lib/config/globs'
import { fillTemplate } from '@/lib/config/template'
import type { HclObject } from '@/lib/hcl/values'
import { ancestry, baseName, childPath, type FileTree, parentPath, resolvePath } from '@/lib/terraform/file-tree'
import { isModuleFile } from '@/lib/terraform/module/files'
import { automaticAmong } from '@/lib/terraform/module/variable-files'

const BACKEND_NAME = /\.(tfbackend|backend)$|(^|[._-])backend([._-].*)?\.(hcl|tfvars|conf|config|cfg)$/i
const SETTINGS_NAME = /\.(hcl|tfvars|conf|config|cfg)$/
const BACKEND_FOLDER = /^_?(tf-?)?backends?([_-]?(configs?|vars))?$/i
const SETTINGS_FOLDER = /^_?configs?$/i
const SAMPLE_NAME = /(^|[._-])(example|sample|template)([._-]|$)/i
const S3_SETTING =
  /^(bucket|key|region|profile|encrypt|acl|(dynamodb|lock)_\w+|use_\w+|skip_\w+|endpoints?|force_path_style|kms_key_id|workspace_key_prefix|role_arn|assume_role\w*|session_name|external_id|allowed_account_ids|shared_\w+|(access|secret)_key)$/
const VARIABLE_FOLDERS = ['.', 'env', 'envs', 'environments', 'vars', 'tfvars', 'config']
const SEARCH_DEPTH = 2

export function isS3Setting(name: string): boolean {
  return S3_SETTING.test(name)
}

function backendFilesIn(tree: FileTree, directory: string): string[] {
  const isBackendFolder = BACKEND_FOLDER.test(baseName(directory)) && !tree.files(directory).some(isModuleFile)
  return tree
    .files(directory)
    .filter(
      (name) => (BACKEND_NAME.test(name) || (isBackendFolder && SETTINGS_NAME.test(name))) && !SAMPLE_NAME.test(name),
    )
    .map((name) => childPath(directory, name))
}

/** Files for `init -backend-config`, by their usual names: in the folder, and in subfolders that hold no code. */
export function backendFilesBeside(tree: FileTree, directory: string): string[] {
  return foldersBeside(tree, directory).flatMap((folder) => backendFilesIn(tree, folder))
}

/** Files in the same places that are recognised by their content, such as `state.config` or `env/prod.conf`. */
export function s3SettingsBeside(tree: FileTree, directory: string, read: (file: string) => HclObject): string[] {
  const isS3Settings = (file: string): boolean => {
    const names = read(file).keys()
    // Either name alone could be an ordinary variable.
    const locatingNeeded = file.endsWith('.tfvars') ? 2 : 1
    const locating = names.filter((name) => name === 'bucket' || name === 'key')
    return locating.length >= locatingNeeded && names.every(isS3Setting)
  }
  const candidates = foldersBeside(tree, directory).flatMap((folder) =>
    tree
      .files(folder)
      .filter((name) => SETTINGS_NAME.test(name) && !SAMPLE_NAME.test(name) && automaticAmong([name]).length === 0)
      .map((name) => childPath(folder, name)),
  )
  const found = candidates.filter(isS3Settings)
  // A broken file cannot be recognised by its content, and its stack must not disappear because of that. Other programs
  // use such file names too.
  const mayBeS3Settings = (file: string): boolean => {
    if (!read(file).missing || baseName(file).startsWith('.')) return false
    if (found.length > 0) return found.some((other) => posix.extname(other) === posix.extname(file))
    const { text } = tree.read(file)
    return !file.endsWith('.tfvars') && (text === undefined || /\0|^[ \t]*(bucket|key)[ \t]*=/m.test(text))
  }
  return candidates.filter((file) => found.includes(file) || mayBeS3Settings(file))
}

function foldersBeside(tree: FileTree, directory: string, depth = 0): string[] {
  const subfolders = depth < SEARCH_DEPTH ? tree.directories(directory).filter((name) => !name.startsWith('.')) : []
  const nested = subfolders
    .map((name) => childPath(directory, name))
    .filter((folder) => !tree.files(folder).some(isModuleFile))
    .flatMap((folder) => foldersBeside(tree, folder, depth + 1))
  return [directory, ...nested]
}

/** Those of the nearest parent folder that has any, in itself or in a subfolder for settings. */
export function backendFilesAbove(tree: FileTree, directory: string): string[] {
  for (const folder of ancestry(directory).slice(1)) {
    const forSettings = tree
      .directories(folder)
      .filter((name) => SETTINGS_FOLDER.test(name) || BACKEND_FOLDER.test(name))
      .map((name) => childPath(folder, name))
    const files = [folder, ...forSettings].flatMap((candidate) => backendFilesIn(tree, candidate))
    if (files.length > 0) return files
  }
  return []
}

/** The files that patterns in tfleet.yaml name. A pattern starts from the stack, or from the repo with a leading slash. */
export function filesNamedBy(tree: FileTree, patterns: string[], repo: string, directory: string): string[] {
  return patterns.flatMap((template) => {
    const pattern = fillTemplate(template, repo, directory)
    const path = pattern.startsWith('/') ? resolvePath('.', pattern.slice(1)) : resolvePath(directory, pattern)
    return path === null ? [] : expand(tree, '.', path.split('/'))
  })
}

function expand(tree: FileTree, directory: string, [step = '', ...rest]: string[]): string[] {
  const names = rest.length === 0 ? tree.files(directory) : tree.directories(directory)
  const paths = names.filter((name) => matchesAny([step], name)).map((name) => childPath(directory, name))
  return rest.length === 0 ? paths : paths.flatMap((path) => expand(tree, path, rest))
}

/** `prod` for `prod.s3.tfbackend` or `backend-prod.hcl`; '' for `backend.hcl`. */
export function stemOf(backendFile: string): string {
  return baseName(backendFile)
    .replace(/(\.(s3|gcs|azurerm))?\.(tfbackend|backend|hcl|tfvars|conf|config|cfg)$/, '')
    .replace(/^backend([._-]config)?[._-]?|[._-]backend$/i, '')
}

/** The variables file that goes with a backend file or a workspace of the same name, if there is one. */
export function variableFileFor(tree: FileTree, directory: string, stem: string, backendFile: string | null): string[] {
  const backendFolder = backendFile === null ? directory : parentPath(backendFile)
  const folders = [...VARIABLE_FOLDERS.map((folder) => posix.join(directory, folder)), backendFolder]
  const named = stem
    ? folders.flatMap((folder) => ['tfvars', 'tfvars.json'].map((suffix) => childPath(folder, `${stem}.${suffix}`)))
    : []
  const beside = backendFolder.startsWith(`${directory}/`) ? [childPath(backendFolder, 'terraform.tfvars')] : []
  return [...named, ...beside].filter((path) => path !== backendFile && tree.kind(path) === 'file').slice(0, 1)
}
