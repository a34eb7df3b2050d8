import type { Fleet, StackCode } from './model'

export interface ChangedLine {
  /** In the working tree. For a removed line, the one that now stands in its place. */
  line: number
  text: string
  isRemoved: boolean
}

/** One repo whose working tree was compared with a commit. */
export interface RepoChange {
  name: string
  commit: string
  /** The files that were added, edited or deleted. */
  files: ReadonlySet<string>
  linesOf(file: string): ChangedLine[]
}

/** What the working tree changes against a git revision. */
export interface FleetChange {
  /** As the user named it. */
  ref: string
  repos: RepoChange[]
  /** The code of that revision, with today's states. */
  before: Fleet
  /** The stacks of either revision that it touches, by `keyOfCode`, with the changed files that each one reads. */
  touched: ReadonlyMap<string, string[]>
}

/** Names a stack by its code alone, so that it stays the same when the key of its state changes. */
export function keyOfCode({ repo, path, configuredVariant, backendFile, workspace }: StackCode): string {
  return JSON.stringify([repo, path, configuredVariant, backendFile, workspace])
}
