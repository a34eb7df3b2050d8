import { append, required } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import { inRepo } from '@/lib/fleet/evidence'
import type { FileEvidence } from '@/lib/fleet/model'
import { sharedPinsOf } from '@/lib/fleet/shared-pin'
import type { StackFacts } from './stack-facts'

/** Stacks that are tied to each other by lines which choose their binary, and which they cannot override one by one. */
export interface PinGroup {
  /** The one that the most members share. */
  line: FileEvidence
  members: StackFacts[]
}

/** By member. A stack that has its lines to itself is in no group. */
export function pinGroupsOf(stacks: readonly StackFacts[]): Map<StackFacts, PinGroup> {
  const pinsOf = new Map(stacks.map((facts) => [facts, facts.stack.code ? sharedPinsOf(facts.stack.code) : []]))
  const users = new Map<string, StackFacts[]>()
  for (const [facts, pins] of pinsOf) for (const { key } of pins) append(users, key, facts)
  const countOf = (key: string): number => required(users.get(key)).length

  const order = new Map(stacks.map((facts, index) => [facts, index]))
  const groups = new Map<StackFacts, PinGroup>()
  const components = stronglyConnected<StackFacts | string>(users.keys(), (node) =>
    typeof node === 'string' ? required(users.get(node)) : required(pinsOf.get(node)).map(({ key }) => key),
  )
  for (const component of components) {
    const members = component
      .filter((node) => typeof node !== 'string')
      .sort((a, b) => required(order.get(a)) - required(order.get(b)))
    if (members.length < 2) continue
    const { place } = members
      .flatMap((member) => required(pinsOf.get(member)))
      .reduce((best, pin) => (countOf(pin.key) > countOf(best.key) ? pin : best))
    const group = { line: inRepo(required(members[0]?.stack.code).repo, place), members }
    for (const member of members) groups.set(member, group)
  }
  return groups
}
