import { unique } from '@/lib/common/collections'
import { baseName } from '@/lib/terraform/file-tree'
import { keyOfCode } from '../change'
import type { StackCode } from '../model'

/**
 * Documents, and files that many stacks read for a setting of their own. A stack's reading holds all that it takes
 * from them, so they touch it only if that changes.
 */
const SHARED_SETTINGS = /^(atlantis\.ya?ml|CODEOWNERS|.*\.md)$/i
/** What cannot change the outcome of a run. */
const INCIDENTAL = new Set(['line', 'owners'])

/**
 * Of the stacks that one folder gives in either revision, those that a change touches, with the files behind that.
 * @param files the changed files that a reading of the folder met
 */
export function touchedStacks(
  before: readonly StackCode[],
  after: readonly StackCode[],
  files: readonly string[],
): Map<string, string[]> {
  const all = [...before, ...after]
  const ownFilesOf = ({ varFiles, backendFile }: StackCode): string[] => [
    ...varFiles,
    ...(backendFile ? [backendFile] : []),
  ]
  const ofVariants = new Set(all.flatMap(ownFilesOf))
  const [old, now] = [before, after].map((stacks) => new Map(stacks.map((stack) => [keyOfCode(stack), stack])))
  const touched = new Map<string, string[]>()
  for (const key of unique(all.map(keyOfCode))) {
    const versions = [old?.get(key), now?.get(key)]
    const own = versions.flatMap((stack) => (stack ? ownFilesOf(stack) : []))
    const read = files.filter((file) => own.includes(file) || !ofVariants.has(file))
    const [first, second] = versions.map((stack) =>
      JSON.stringify(stack, (name, value: unknown) => (INCIDENTAL.has(name) ? undefined : value)),
    )
    const code = read.filter((file) => !SHARED_SETTINGS.test(baseName(file)))
    if (first === second && code.length === 0) continue
    const pinFiles = versions.flatMap((stack) => stack?.pin?.file ?? [])
    const hasNewPin =
      new Set(versions.map((stack) => stack?.pin?.version ?? stack?.pin?.spec)).size > 1 && versions.every(Boolean)
    touched.set(key, unique([...(hasNewPin ? pinFiles : []), ...code]))
  }
  return touched
}
