import { groupBy } from '@/lib/common/collections'

/** One binary, provider or module of the fleet. It takes no verdict to list these. */
export interface Upgradable {
  kind: 'binary' | 'provider' | 'module'
  /** Unique within its kind. */
  name: string
  /** Oldest first, and the unknown last. Each stack is under one: the oldest that it uses. */
  versions: VersionInUse[]
  /** The newest version that tfleet knows, and the target for it. Both are null if it knows none. */
  newest: string | null
  target: string | null
  /** A branch or a commit is never older. Null if `than` is not a version. */
  isOlder(version: string, than: string): boolean | null
}

export interface VersionInUse {
  version: string | null
  stacks: string[]
}

export function versionsInUse(
  uses: readonly { stack: string; version: string | null }[],
  compare: (a: string, b: string) => number,
): VersionInUse[] {
  return [...groupBy(uses, ({ version }) => version)]
    .map(([version, same]) => ({ version, stacks: same.map(({ stack }) => stack) }))
    .sort(({ version: a }, { version: b }) =>
      a === null || b === null ? Number(a === null) - Number(b === null) : compare(a, b),
    )
}

export function stacksUsing({ versions }: Upgradable): string[] {
  return versions.flatMap(({ stacks }) => stacks)
}

export function stacksOlderThan({ versions, isOlder }: Upgradable, limit: string): string[] {
  return versions.flatMap(({ version, stacks }) => (version !== null && isOlder(version, limit) ? stacks : []))
}
