import { uniqueBy } from '@/lib/common/collections'
import { baseName, parentPath } from '@/lib/terraform/file-tree'
import { STACK_FILE, UNIT_FILES } from '@/lib/terragrunt/context'
import type { FileProblem, StackCode } from '../model'
import type { FoundInputs } from '../suggest/types'
import { keyOfPattern, type PatternUse } from './file-patterns'
import { SHARED_CODE_FOLDER } from './code-folders'
import type { FolderReading, UnusedSetting } from './reading'

export interface RepoCode {
  repo: string
  stacks: StackCode[]
  /** Faults in folders that gave no stack. */
  problems: FileProblem[]
  /** Faults that can change no answer. */
  harmless?: FileProblem[]
  unusedSettings?: UnusedSetting[]
  /** The patterns of tfleet.yaml that match no file in any folder that they apply to. */
  unmatched?: PatternUse[]
  /** What the repo offers for inputs that its stacks lack. */
  foundInputs?: FoundInputs[]
  /** Folders of code that are no stacks and that no stack uses. */
  otherFolders?: string[]
  /** Whether its entry in tfleet.yaml has the key `paths`. */
  hasPaths?: boolean
}

/** Drops the folders that are only parents, modules or templates of other stacks. */
export function selectStacks(repo: string, readings: readonly FolderReading[]): RepoCode {
  // A file that includes or generates itself is broken, and must still be reported as a stack.
  const used = new Set(readings.flatMap(({ path, uses }) => uses.filter((use) => unitOf(use) !== path)))
  const shared = new Set([...used].map(unitOf))
  const isShared = ({ path }: FolderReading): boolean => shared.has(path)
  const unshared = readings.filter((reading) => !isShared(reading) && (reading.standsAlone || !used.has(reading.path)))
  const certain = new Set(unshared.flatMap(certainStacksOf))
  const awaited = new Set([...certain].flatMap(({ dependencies }) => dependencies.map(({ target }) => target)))

  const kept = readings.flatMap(({ stacks, unitContent }) =>
    stacks.flatMap((stack): StackCode[] => {
      if (certain.has(stack)) return [stack]
      if (stack.kind !== 'terragrunt' || stack.declaredAt) return []
      // What looks like a parent is a unit after all if another waits for it, or if it has code and its state exists.
      if (awaited.has(stack.path)) return [stack]
      return unitContent === 'code' && stack.backend.kind === 's3' ? [{ ...stack, claim: 'if-present' }] : []
    }),
  )
  // A unit that a stack file generates outside .terragrunt-stack may also be committed there.
  const stacks = uniqueBy(kept, keyOfStack)
  return {
    repo,
    ...withUnmatchedPatterns(stacks, readings),
    problems: unshared.flatMap(({ problems }) => problems),
    foundInputs: readings.flatMap(({ foundInputs = [] }) => foundInputs),
    otherFolders: unshared.flatMap(({ path, stacks, standsAlone }) =>
      stacks.length === 0 && !standsAlone && !SHARED_CODE_FOLDER.test(path) ? path : [],
    ),
    unusedSettings: readings.flatMap(({ unusedSettings = [] }) => unusedSettings),
    harmless: unshared.flatMap(({ harmless = [] }) => harmless),
  }
}

function keyOfStack({ path, variant }: Pick<StackCode, 'path' | 'variant'>): string {
  return `${path}\n${variant}`
}

/** Such a pattern is most likely mistyped, so the file that was meant may set any variable that nothing else does. */
function withUnmatchedPatterns(
  stacks: StackCode[],
  readings: readonly FolderReading[],
): Pick<RepoCode, 'stacks' | 'unmatched'> {
  const all = readings.flatMap(({ patterns = [] }) => patterns)
  if (all.length === 0) return { stacks, unmatched: [] }
  const matched = new Set(all.flatMap(({ uses }) => uses.filter(({ hasMatch }) => hasMatch).map(keyOfPattern)))
  const byStack = new Map(all.map((patterns) => [keyOfStack(patterns), patterns]))
  const unmatched: PatternUse[] = []
  const withGaps = stacks.map((stack) => {
    const { uses = [], unsetUse } = byStack.get(keyOfStack(stack)) ?? {}
    const own = uses.filter((use) => !matched.has(keyOfPattern(use)))
    unmatched.push(...own)
    const pattern = own.find(({ setting }) => setting === 'var_files')?.pattern
    if (pattern === undefined || !unsetUse) return stack
    const message = `${unsetUse.message}, and the var_files pattern ${pattern} in tfleet.yaml matches no file`
    return { ...stack, problems: [...stack.problems, { ...unsetUse, message }] }
  })
  return { stacks: withGaps, unmatched: uniqueBy(unmatched, keyOfPattern) }
}

/** The folder that this is the Terragrunt file of, if it is one. */
function unitOf(file: string): string | null {
  const name = baseName(file)
  return UNIT_FILES.includes(name) || name === STACK_FILE ? parentPath(file) : null
}

/** A file with nothing to run, include or wait for is most likely a parent whose children are gone. */
function certainStacksOf({ stacks, unitContent }: FolderReading): StackCode[] {
  return unitContent === 'settings' ? stacks.filter(({ declaredAt }) => declaredAt) : stacks
}
