import type { Waiver } from '@/lib/config/policy'
import type { Edge } from '@/lib/fleet/model'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { currentId } from '@/lib/terraform/compatibility/features'
import type { ReadMethod, ReadRule } from '@/lib/terraform/compatibility/state-reads'
import type { Release } from '@/lib/terraform/version'
import type { EdgeStatus, ReadDoubt, ReadOutcome } from './read-outcome'
import type { Read, Reader, StackFacts } from './stack-facts'
import {
  failureOf,
  failureOnHardestState,
  failureWithFix,
  type ReadFailure,
  type StateFeatures,
} from './state-features'

const WORKS: ReadOutcome = { failure: null, doubts: [] }

export class JudgedRead implements Read {
  readonly today: ReadOutcome
  readonly status: EdgeStatus
  /** Several rules in a row ask about one release. */
  private lastAsked: { end: 'producer' | 'reader'; release: Release; outcome: ReadOutcome } | undefined

  constructor(
    readonly reader: Reader,
    readonly producer: StackFacts,
    readonly method: ReadMethod,
    readonly edge: Edge | null,
  ) {
    this.today = this.judgeToday()
    this.status = this.today.failure ? 'broken' : this.today.doubts.length > 0 ? 'unknown' : 'ok'
  }

  get nextApply(): ReadOutcome {
    const { effective } = this.producer.versions
    return effective ? this.ifProducerRuns(effective) : { failure: null, doubts: [{ because: 'unread-state' }] }
  }

  get producerWaiver(): Waiver | null {
    if (this.today.failure) return this.brokenReadWaiver()
    return this.producer.waiverFor(this.method === 'output' ? 'dependency-outputs' : 'reader-breaks', [this.reader])
  }

  get readerWaiver(): Waiver | null {
    if (this.today.failure) return this.brokenReadWaiver()
    const rule = this.method === 'output' ? 'dependency-outputs' : 'producer-unreadable'
    return this.reader.facts?.waiverFor(rule, [this.producer]) ?? null
  }

  ifProducerRuns(release: Release): ReadOutcome {
    return this.remembering('producer', release, () => {
      const { effective } = this.reader.versions
      const [written, atWorst] = [this.producer.writes(release), this.producer.mayWrite(release)]
      const failure = effective && this.failureOn(effective, written)
      const worstFailure = effective && this.failureOn(effective, atWorst)
      return outcomeOf(failure, [
        atWorst !== written && worstFailure && { because: 'unread-code', failure: worstFailure },
        !worstFailure && this.mayFailOn([atWorst]) && { because: 'reader-version', state: atWorst },
        effective && holds('decrypts', effective) && this.mayLackKeyFor(written) && { because: 'encryption-key' },
      ])
    })
  }

  ifReaderRuns(release: Release): ReadOutcome {
    return this.remembering('reader', release, () => {
      const { stored, versions } = this.producer
      const states = [stored, versions.effective && this.producer.writes(versions.effective)].filter((state) => !!state)
      const failure = states.map((state) => this.failureOn(release, state)).find(Boolean) ?? null
      const rule = failure ? null : this.failureOnUnknownParts(release)
      return outcomeOf(failure, [
        rule && { because: 'unknown-producer', rule },
        holds('decrypts', release) &&
          states.some((state) => this.mayLackKeyFor(state)) && { because: 'encryption-key' },
      ])
    })
  }

  failureOn(release: Release, state: StateFeatures): ReadFailure | null {
    return failureWithFix(release, state, this.method)
  }

  mayFailOn(states: readonly StateFeatures[]): boolean {
    return mayFailOn(this.reader, states, this.method)
  }

  mayLackKeyFor(state: StateFeatures): boolean {
    if (!state.triggers.includes('encrypted')) return false
    const features = this.reader.facts?.codeFor('opentofu')?.all('features') ?? []
    return !features.some(({ feature }) => currentId(feature) === 'syntax:terraform.encryption')
  }

  private judgeToday(): ReadOutcome {
    const { stored } = this.producer
    if (!stored) return { failure: null, doubts: [{ because: 'unread-state' }] }
    const { effective } = this.reader.versions
    const failure = effective && this.failureOn(effective, stored)
    return outcomeOf(failure, [
      !failure && this.mayFailOn([stored]) && { because: 'reader-version', state: stored },
      this.mayLackKeyFor(stored) && { because: 'encryption-key' },
    ])
  }

  /** A state that was not read can be worked out from the producer's code and version, if those are known. */
  private failureOnUnknownParts(release: Release): ReadRule | null {
    const { producer, method } = this
    const { effective, possible, tool } = producer.versions
    if (producer.stored && !producer.stack.state?.fault)
      return effective && failureOf(release, producer.mayWrite(effective), method)
    if (!producer.isComplete(tool ?? 'terraform')) return failureOnUnknownState(this.reader, release, method)
    const writer = possible.findLast((candidate) => failureOf(release, producer.writes(candidate), method))
    return writer ? failureOf(release, producer.writes(writer), method) : null
  }

  /** A read that is broken today is one fault, so a waiver at either end covers both. */
  private brokenReadWaiver(): Waiver | null {
    const { reader, producer } = this
    return producer.waiverFor('broken-read', [reader]) ?? reader.facts?.waiverFor('broken-read', [producer]) ?? null
  }

  private remembering(end: 'producer' | 'reader', release: Release, judge: () => ReadOutcome): ReadOutcome {
    if (this.lastAsked?.end !== end || this.lastAsked.release !== release)
      this.lastAsked = { end, release, outcome: judge() }
    return this.lastAsked.outcome
  }
}

function outcomeOf(failure: ReadFailure | null, candidates: (ReadDoubt | false | null)[]): ReadOutcome {
  const doubts = candidates.filter((doubt) => !!doubt)
  return failure || doubts.length > 0 ? { failure, doubts } : WORKS
}

/** Whether any release that the reader may be running fails on one of the states. */
export function mayFailOn({ versions }: Reader, states: readonly StateFeatures[], method: ReadMethod): boolean {
  return states.some((state) => versions.possible.some((release) => failureOf(release, state, method)))
}

/** For a state of which nothing is known. It can be encrypted only if the reader decrypts it today. */
export function failureOnUnknownState(
  { versions: { effective } }: Reader,
  release: Release,
  method: ReadMethod,
): ReadRule | null {
  return effective && holds('decrypts', effective) && !holds('decrypts', release)
    ? 'encryption'
    : failureOnHardestState(release, method)
}
