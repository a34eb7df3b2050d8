import { uniqueBy } from '@/lib/common/collections'
import { childPath } from '@/lib/terraform/file-tree'
import { STACK_FILE, UNIT_FILES } from '@/lib/terragrunt/context'
import type { FileProblem, StackCode } from '../model'
import type { FolderReading } from './reading'

export interface RepoCode {
  repo: string
  stacks: StackCode[]
  problems: FileProblem[]
}

/** Drops the folders that are only parents, modules or templates of other stacks. */
export function selectStacks(repo: string, readings: readonly FolderReading[]): RepoCode {
  // A file that includes or generates itself is broken, and must not vanish for it.
  const used = new Set(readings.flatMap(({ path, uses }) => uses.filter((use) => !filesOfUnit(path).includes(use))))
  const isShared = ({ path }: FolderReading): boolean => filesOfUnit(path).some((file) => used.has(file))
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
  const stacks = uniqueBy(kept, ({ path, variant }) => `${path}\n${variant}`)
  return { repo, stacks, problems: unshared.flatMap(({ problems }) => problems) }
}

function filesOfUnit(folder: string): string[] {
  return [...UNIT_FILES, STACK_FILE].map((name) => childPath(folder, name))
}

/** A file with nothing to run, include or wait for is most likely a parent whose children are gone. */
function certainStacksOf({ stacks, unitContent }: FolderReading): StackCode[] {
  return unitContent === 'settings' ? stacks.filter(({ declaredAt }) => declaredAt) : stacks
}
