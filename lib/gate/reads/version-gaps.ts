import type { FleetView } from '@/lib/analysis/fleet-view'
import { mayFailOn } from '@/lib/analysis/judged-read'
import type { Read, Reader, StackFacts } from '@/lib/analysis/stack-facts'
import { ENCRYPTED, HARDEST, type StateFeatures } from '@/lib/analysis/state-features'
import type { UnreadReader } from '@/lib/analysis/unread-readers'
import { cached, unique } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import type { RuleId } from '@/lib/config/rule-ids'
import { locatorOf } from '@/lib/fleet/link/edges'
import { isCovered } from '@/lib/fleet/link/join'
import { PatternIndex } from '@/lib/fleet/pattern-index'
import { describePattern } from '@/lib/fleet/patterns'
import { looseReadRemedy, MAX_REMEDIES } from '@/lib/fleet/remedies'
import type { ReadTarget } from '@/lib/terraform/state/location'
import { formatRelease } from '@/lib/terraform/version'
import { gapsOfState, gapsToday, isStateUnread } from '../gap'
import type { GateGap } from '../judgement'
import type { GateScope } from '../scope'
import { earlierRead, readsInScope } from './versions'

/** What keeps the gate from knowing that each reader's version can parse its producer's state, now and after an apply. */
export function versionGaps(scope: GateScope): GateGap[] {
  const reads = readsInScope(scope).filter(
    (read) => read.reader !== read.producer && !read.producerWaiver && !read.readerWaiver && mayChange(scope, read),
  )
  return [
    ...reads.flatMap((read) => gapsOfRead(scope.view, read)),
    ...gapsOfUnreadReaders(scope),
    ...gapsOfLooseReads(scope),
  ]
}

/** Whether the judged stack may write another kind of state than it did in the base revision. */
function mayWriteOtherState(scope: GateScope, facts: StackFacts): boolean {
  if (!scope.has(facts)) return false
  const earlier = scope.earlier(facts)
  if (!earlier || earlier.id !== facts.id || !facts.code?.isComplete || isStateUnread(facts)) return true
  const possible = (stack: StackFacts): string => stack.versions.possible.map(formatRelease).join()
  return (
    possible(facts) !== possible(earlier) || facts.writes(facts.releaseInUse) !== earlier.writes(earlier.releaseInUse)
  )
}

/** The unread readers that may fail on a judged stack's state. With a base revision, only on what the change does to it. */
export function unreadReadersAtRisk(scope: GateScope): UnreadReader[] {
  const { unreadReaders } = scope.view
  if (!scope.change) return unreadReaders.thatMayFailOn(unique(scope.stacks.flatMap(knownStates)))
  return unique(
    scope.stacks.flatMap((facts) => {
      const earlier = scope.earlier(facts)
      if (!earlier) return []
      const [old, now] = [earlier.writes(earlier.releaseInUse), facts.writes(facts.releaseInUse)]
      return old === now ? [] : unreadReaders.lockedOut(old, now)
    }),
  )
}

function mayChange(scope: GateScope, read: Read): boolean {
  if (mayWriteOtherState(scope, read.producer)) return true
  const { reader } = read
  if (!scope.has(reader.facts)) return false
  const earlier = earlierRead(scope, read)?.reader.versions.possible
  return earlier?.map(formatRelease).join() !== reader.versions.possible.map(formatRelease).join()
}

function gapsOfRead(view: FleetView, read: Read): GateGap[] {
  const { reader, producer } = read
  const isAccepted = !!reader.facts?.waiverFor('unknown-producer', [producer])
  const gaps: GateGap[] = []
  if (!isAccepted && isStateUnread(producer) && read.mayFailOn(statesIfUnread(producer)))
    gaps.push(...gapsOfState(view, producer))
  if (!isAccepted && producer.code?.isComplete === false && read.mayFailOn(statesAtWorst(producer)))
    gaps.push(...gapsToday(view, producer, ['unreadable-code', 'unread-module']))
  if (gaps.length > 0) return gaps

  const states = knownStates(producer)
  // A read that is known to fail is an occurrence.
  if (read.today.failure ?? read.nextApply.failure) return []
  const doubt = (rule: RuleId, on: StackFacts, other: Reader, message: string, remedy: string): GateGap[] =>
    on.waiverFor(rule, [other]) ? [] : [{ stack: on.name, rule, message, remedy, place: null }]

  if (read.mayFailOn(states)) {
    const isReaderKnown = reader.versions.possible.length === 1
    if (isReaderKnown && reader.facts) {
      const message = `It reads \`${producer.name}\`, whose version is not known, and could fail after that stack’s next apply.`
      return doubt('unknown-producer', reader.facts, producer, message, 'Pin that stack.')
    }
    const message = `\`${reader.name}\` reads this stack’s state, and may run a version that cannot.`
    return doubt('unknown-reader', producer, reader, message, 'Pin that reader, or give its version in tfleet.yaml.')
  }
  if (!states.some((state) => read.mayLackKeyFor(state))) return []
  const message = `\`${reader.name}\` reads the encrypted state of \`${producer.name}\`, and its code shows no key.`
  const remedy = 'Give the reader an `encryption` block.'
  return reader.facts
    ? doubt('encryption-key', reader.facts, producer, message, remedy)
    : doubt('encryption-key', producer, reader, message, remedy)
}

/** A stack whose reads are not all known matters if it may run a release that cannot read some state of the fleet. */
function gapsOfUnreadReaders(scope: GateScope): GateGap[] {
  const { view } = scope
  const { unreadReaders } = view
  if (unreadReaders.all().length === 0) return []
  const judged = unreadReaders
    .thatMayFailOn(unique(view.stackFacts.flatMap(knownStates)))
    .filter(({ facts }) => scope.has(facts))
  return unique([...judged, ...unreadReadersAtRisk(scope)]).flatMap(({ facts }) =>
    facts ? gapsToday(view, facts, facts.gapsThatHideReads()) : [],
  )
}

/**
 * Reads that lead to no known stack. If a complete listing lacks the key, there is no state on which the read could
 * fail.
 */
function gapsOfLooseReads(scope: GateScope): GateGap[] {
  const { view } = scope
  const { sources } = view.fleet
  const index = new PatternIndex(view.openReads)
  const candidates = new Map<string, Set<StateFeatures>>()
  /** For readers that are not judged themselves, only the states that the change may alter count. */
  const changed = new Map<string, Set<StateFeatures>>()
  for (const facts of view.stackFacts) {
    for (const { pattern } of facts.stack.location ? index.naming(facts.stack.location) : []) {
      for (const byPattern of mayWriteOtherState(scope, facts) ? [candidates, changed] : [candidates]) {
        const states = cached(byPattern, describePattern(pattern), () => new Set<StateFeatures>())
        for (const state of isStateUnread(facts) ? statesIfUnread(facts) : knownStates(facts)) states.add(state)
      }
    }
  }
  const changedBehind = (target: ReadTarget): StateFeatures[] =>
    target.kind === 'unresolved' ? [...(changed.get(describePattern(target)) ?? [])] : []
  const statesBehind = (target: ReadTarget): StateFeatures[] => {
    if (target.kind !== 'unresolved') return target.kind === 's3' && isCovered(target, sources) ? [] : [HARDEST]
    const [bucket = '', ...unknownRest] = target.bucket
    const isListed = unknownRest.length === 0 && isCovered({ bucket, key: target.key[0] ?? '' }, sources)
    return [...(candidates.get(describePattern(target)) ?? []), ...(isListed ? [] : [HARDEST])]
  }
  return view.stackFacts.flatMap((facts) => {
    const isDoubtful = facts.stack.looseReads.some(({ target }) =>
      mayFailOn(facts, scope.has(facts) ? statesBehind(target) : changedBehind(target), 'remote-state'),
    )
    if (!isDoubtful || facts.isRetired || facts.waives('unknown-producer')) return []
    const names = facts.stack.looseReads.map(({ block, target }) =>
      target.kind === 'unresolved' ? describePattern(target) : (locatorOf(target) ?? block),
    )
    const message = `It reads states that were not scanned or could not be located: ${listOf(unique(names).map((name) => `\`${name}\``))}.`
    const remedy = unique(facts.stack.looseReads.map(({ target }) => looseReadRemedy(target, facts.stack, sources)))
      .slice(0, MAX_REMEDIES)
      .join(' ')
    return [{ stack: facts.name, rule: 'unknown-producer', message, remedy, place: null }]
  })
}

/** Its state today, and after an apply of the code that was read. With no version, any release may apply it. */
function knownStates(producer: StackFacts): StateFeatures[] {
  return [...(producer.stored ? [producer.stored] : []), producer.writes(producer.releaseInUse)]
}

/** Unread code may also hold the pin, so the newest release that the stack may run counts too. */
function statesAtWorst(producer: StackFacts): StateFeatures[] {
  return [producer.releaseInUse, ...producer.versions.possible.slice(-1)].map((release) => producer.mayWrite(release))
}

function statesIfUnread({ versions: { tool } }: StackFacts): StateFeatures[] {
  return tool === 'terraform' ? [HARDEST] : [HARDEST, ENCRYPTED]
}
