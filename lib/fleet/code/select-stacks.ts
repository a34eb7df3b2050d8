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
  const used = new Set(readings.flatMap(({ uses }) => uses))
  const isShared = (path: string): boolean =>
    [...UNIT_FILES, STACK_FILE].some((name) => used.has(childPath(path, name)))
  const kept = readings.filter(({ path, standsAlone }) => !isShared(path) && (standsAlone || !used.has(path)))
  // A unit that a stack file generates outside .terragrunt-stack may also be committed there.
  const stacks = uniqueBy(
    kept.flatMap((reading) => reading.stacks),
    ({ path, variant }) => `${path}\n${variant}`,
  )
  return { repo, stacks, problems: kept.flatMap(({ problems }) => problems) }
}
