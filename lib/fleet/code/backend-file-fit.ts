import { posix } from 'node:path'
import { type HclObject, textOf } from '@/lib/hcl/values'
import { ancestry, baseName, childPath, type FileTree, parentPath } from '@/lib/terraform/file-tree'
import { isModuleFile } from '@/lib/terraform/module/files'
import { namedIn, namesOtherEnvironment, withoutLookalikes, wordsOf } from '../environment-names'
import { stemOf } from './backend-files'

/** Settings that only one type of backend takes. */
const TYPE_OF_SETTING = new Map([
  ['storage_account_name', 'azurerm'],
  ['container_name', 'azurerm'],
  ['dynamodb_table', 's3'],
])

/** How far below a folder to look for code, to tell a folder of stacks from one of settings or docs. */
const CODE_DEPTH = 3

export function fitsBackendType(file: string, settings: HclObject, type: string): boolean {
  const named = /\.(s3|gcs|azurerm)\.tfbackend$/.exec(file)?.[1]
  const types = [named, ...settings.keys().map((name) => TYPE_OF_SETTING.get(name))]
  return types.every((other) => other === undefined || other === type) && !(type === 's3' && settings.has('prefix'))
}

/**
 * Whether a backend file that lies outside a stack's folder can be that stack's. It cannot if its name or its key says
 * that it is for another folder or another environment.
 *
 * @param isOnlyOne a lone file with no key serves every folder, even if one of them has its name
 */
export function fitsFolder(
  tree: FileTree,
  file: string,
  settings: HclObject,
  directory: string,
  isOnlyOne = false,
): boolean {
  const top = ancestry(directory).find((folder) => ancestry(parentPath(file)).includes(folder)) ?? directory
  if (top === directory) return true
  const name = [
    ...posix
      .relative(`/${top}`, `/${parentPath(file)}`)
      .split('/')
      .slice(1),
    stemOf(file),
  ].join('/')
  const key = textOf(settings.get('key') ?? settings.get('prefix'))?.replace(/((^|\/)terraform)?\.tfstate$/, '') ?? ''
  const label = `${name} ${key}`
  if (namesOtherEnvironment(label, withoutLookalikes(posix.relative(`/${top}`, `/${directory}`)))) return false
  if (isOnlyOne && key === '') return true

  const words = wordsOf(label)
  // A folder may have thousands of neighbours, so most are ruled out by a cheap test.
  const mayBeNamed = (lowerCase: string): boolean => words.some((word) => lowerCase.includes(word))
  const stacksNamedIn = (parent: string, own: string | null): string[] =>
    tree
      .directories(parent)
      .filter((other) => other !== own && mayBeNamed(other.toLowerCase()) && words.includes(wordsOf(other)[0] ?? ''))
      .filter((other) => holdsCode(tree, childPath(parent, other), CODE_DEPTH))
  const steps = ancestry(directory).slice(0, ancestry(directory).indexOf(top))
  const namesAnother = steps.some((step) => {
    const named = namedIn(label, [baseName(step), ...stacksNamedIn(parentPath(step), baseName(step))])
    return named.length > 0 && !named.includes(baseName(step))
  })
  if (namesAnother) return false

  // One key serves one folder, so stacks that lie inside each other cannot share it.
  const names = (folder: string): boolean => namedIn(label, [baseName(folder)]).length > 0
  const isForChild = stacksNamedIn(directory, null).some((child) => names(child) && names(directory))
  const isForParent = !names(directory) && steps.some((step) => names(step) && tree.files(step).some(isModuleFile))
  return !isForChild && !(key !== '' && isForParent)
}

function holdsCode(tree: FileTree, directory: string, depth: number): boolean {
  if (tree.files(directory).some(isModuleFile)) return true
  return depth > 0 && tree.directories(directory).some((name) => holdsCode(tree, childPath(directory, name), depth - 1))
}
