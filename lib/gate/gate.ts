import type { FleetView } from '@/lib/analysis/fleet-view'
import { mistypedSafeguards } from '@/lib/analysis/unmatched-policy'
import { required } from '@/lib/common/collections'
import type { Assessment } from '@/lib/upgrades/target'
import type { Verdict } from '@/lib/upgrades/verdicts'
import { type Condition, isHazardCondition } from './conditions'
import { gapOf, type GateGap, isStateUnread } from './gap'
import { lossGaps, type NotChecked, objectsNotChecked } from './loss-gaps'
import { type Occurrence, occurrencesOf } from './occurrences'
import { readGaps } from './read-gaps'

export interface GateResult {
  conditions: readonly Condition[]
  occurrences: Occurrence[]
  /** For each condition that could not be judged everywhere, the causes. */
  gaps: Map<Condition, GateGap[]>
  notChecked: NotChecked[]
}

export type GateOutcome = 'failed' | 'not-judged' | 'passed'

/** @param assessment needed only for conditions that are verdicts */
export function judgeGate(
  conditions: readonly Condition[],
  view: FleetView,
  assessment: Assessment | null,
): GateResult {
  const occurrences = occurrencesOf(conditions, view, assessment)
  const inFleet = fleetGaps(view)
  const asksForLosses = conditions.includes('destroy') || conditions.includes('at-risk')
  const ofLosses = asksForLosses ? lossGaps(view) : []
  const gapsFor = (condition: Condition): GateGap[] => {
    if (condition === 'broken-read') return readGaps(view)
    return isHazardCondition(condition) ? ofLosses : verdictGaps(condition, required(assessment))
  }
  const gaps = conditions.map((condition): [Condition, GateGap[]] => [condition, [...inFleet, ...gapsFor(condition)]])
  return {
    conditions,
    occurrences,
    gaps: new Map(gaps.filter(([, found]) => found.length > 0)),
    notChecked: asksForLosses ? objectsNotChecked(view, new Set(ofLosses.map(({ stack }) => stack))) : [],
  }
}

export function outcomeOf({ occurrences, gaps }: GateResult): GateOutcome {
  if (occurrences.length > 0) return 'failed'
  return gaps.size > 0 ? 'not-judged' : 'passed'
}

/** These may hide whole stacks or readers, and so any condition. */
function fleetGaps(view: FleetView): GateGap[] {
  const failedSources = view.fleet.sources.flatMap(({ error }) => error ?? [])
  return [
    ...failedSources.map((message) => ({ stack: null, rule: null, message, remedy: '' })),
    ...view.unreadReaders.folders.map(({ subject, message }): GateGap => ({
      stack: null,
      rule: 'unreadable-code',
      message: `\`${subject}\` could not be read, and its folder may be a stack: ${message}.`,
      remedy: 'Fix the file, or exclude the folder in tfleet.yaml.',
    })),
    ...mistypedSafeguards(view).map((message) => ({
      stack: null,
      rule: null,
      message,
      remedy: 'Correct the entry, or delete it.',
    })),
  ]
}

/**
 * For each verdict: the verdicts that a stack with a gap may show now, although complete evidence would give it that
 * one.
 */
const HIDDEN_BEHIND: Record<Verdict, Verdict[]> = {
  blocked: ['needs-work', 'unverified', 'done'],
  'needs-work': ['unverified', 'done'],
  unverified: [],
  ready: ['unverified'],
  done: ['unverified'],
}

function verdictGaps(condition: Verdict, { stacks }: Assessment): GateGap[] {
  return stacks
    .filter(({ verdict }) => HIDDEN_BEHIND[condition].includes(verdict))
    .flatMap(({ facts, findings }) =>
      findings
        .filter(({ rule, severity }) => severity === 'gap' || (rule === 'missing-ref' && severity === 'blocker'))
        .filter(({ rule }) => rule !== 'no-state' || isStateUnread(facts))
        .map((finding) => gapOf(facts, finding)),
    )
}
