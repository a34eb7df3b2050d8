import { brokenReadOf } from '@/lib/analysis/hazards'
import type { Read } from '@/lib/analysis/stack-facts'
import { unique } from '@/lib/common/collections'
import { READ_RULES } from '@/lib/terraform/compatibility/state-reads'
import { formatRelease } from '@/lib/terraform/version'
import type { Occurrence } from '../judgement'
import { placeOf } from '../places'
import type { GateScope } from '../scope'

/** Each read with a judged stack at either end. */
export function readsInScope({ stacks }: GateScope): Read[] {
  return unique([
    ...stacks.flatMap(({ readers, selfRead }) => (selfRead ? [...readers, selfRead] : readers)),
    ...stacks.flatMap(({ producers }) => producers),
  ])
}

/** The same read in the base revision. */
export function earlierRead(scope: GateScope, { reader, producer, method }: Read): Read | null {
  const earlier = scope.earlier(producer)
  const id = reader.facts ? scope.earlier(reader.facts)?.id : reader.id
  const reads = [...(earlier?.readers ?? []), earlier?.selfRead]
  return reads.find((read) => read && read.reader.id === id && read.method === method) ?? null
}

/** Reads whose reader runs a release that cannot parse the state, today or after the producer's next apply. */
export function unreadableStates(scope: GateScope): Occurrence[] {
  return readsInScope(scope)
    .flatMap((read) => brokenReadOf(read) ?? [])
    .filter(({ read, when }) => {
      const earlier = earlierRead(scope, read)
      const old = earlier && brokenReadOf(earlier)
      return !old || (old.when === 'next-apply' && when === 'today')
    })
    .sort((a, b) => Number(b.when === 'today') - Number(a.when === 'today'))
    .map(({ when, read: { reader, producer }, failure: { release, rule, fix } }): Occurrence => {
      const moment = when === 'today' ? 'today' : 'after that stack’s next apply'
      return {
        stack: producer.name,
        rule: null,
        message: `\`${reader.name}\` on ${formatRelease(release)} cannot read \`${producer.name}\` ${moment}: it fails on ${READ_RULES[rule].cause}.`,
        remedy: fix ? `Upgrade it to ${formatRelease(fix)}.` : '',
        details: [],
        place: placeOf(scope, {
          stacks: when === 'today' ? [reader.facts, producer] : [producer, reader.facts],
          words: [['validation'], ['check'], ['ephemeral'], ['terraform_remote_state']],
        }),
      }
    })
}
