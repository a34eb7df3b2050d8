import { cached } from '@/lib/common/collections'
import { inRepo } from '@/lib/fleet/evidence'
import type { FileEvidence } from '@/lib/fleet/model'
import { sharedPinOf } from '@/lib/fleet/shared-pin'
import type { StackFacts } from './stack-facts'

/** Stacks whose binary one line chooses, and that cannot override it one by one. */
export interface PinGroup {
  line: FileEvidence
  members: StackFacts[]
}

/** By member. A stack that has its line to itself is in no group. */
export function pinGroupsOf(stacks: readonly StackFacts[]): Map<StackFacts, PinGroup> {
  const groups = new Map<string, PinGroup>()
  for (const facts of stacks) {
    const { code } = facts.stack
    const shared = code && sharedPinOf(code)
    if (shared)
      cached(groups, shared.key, () => ({ line: inRepo(code.repo, shared.place), members: [] })).members.push(facts)
  }
  return new Map(
    [...groups.values()]
      .filter(({ members }) => members.length > 1)
      .flatMap((group) => group.members.map((member) => [member, group] as const)),
  )
}
