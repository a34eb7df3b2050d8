import type { FleetView } from '@/lib/analysis/fleet-view'
import { mistypedSafeguards } from '@/lib/analysis/unmatched-policy'
import { required, uniqueBy } from '@/lib/common/collections'
import type { FleetChange } from '@/lib/fleet/change'
import type { Problem } from '@/lib/fleet/model'
import { parentPath } from '@/lib/terraform/file-tree'
import type { Assessment } from '@/lib/upgrades/target'
import { Acceptances } from './acceptance'
import { judgeRuns } from './cannot-run'
import type { Condition } from './conditions'
import { fleetGap } from './gap'
import {
  type Accepted,
  combined,
  type GateGap,
  type Judgement,
  type NotChecked,
  type Occurrence,
  type Remark,
} from './judgement'
import { judgeDestroys, judgeObjectsAtRisk } from './losses'
import { judgeOrphans } from './orphans'
import { inLiveRepos } from './places'
import { type Reach, reachOf } from './reach'
import { judgeReads, mayBreakAnyReader } from './reads'
import { GateScope } from './scope'
import { judgeVerdict } from './verdicts'

export interface GateOptions {
  /** With it, only what the change adds counts. `orphan` needs it. */
  change?: FleetChange | null
  acceptances?: Acceptances
}

export interface GateResult {
  conditions: readonly Condition[]
  /** For each condition that occurs, where. What tfleet.yaml waives does not count. */
  occurrences: Map<Condition, Occurrence[]>
  /** For each condition that could not be judged everywhere, the causes. */
  gaps: Map<Condition, GateGap[]>
  warnings: Remark[]
  notChecked: NotChecked[]
  accepted: Accepted[]
  /** The values of `--accept` that cover nothing. */
  unusedAcceptances: string[]
  /** How many stacks the fleet has, without those that only a dashboard knows. */
  stackCount: number
  /** Null without a base revision. */
  reach: Reach | null
}

export type GateOutcome = 'failed' | 'not-judged' | 'passed'

/** @param assessment needed only for conditions that are verdicts */
export function judgeGate(
  conditions: readonly Condition[],
  view: FleetView,
  assessment: Assessment | null,
  { change = null, acceptances = new Acceptances() }: GateOptions = {},
): GateResult {
  const scope = new GateScope(view, change)
  const judge = (condition: Condition): Judgement => {
    switch (condition) {
      case 'broken-read':
        return judgeReads(scope)
      case 'destroy':
        return judgeDestroys(scope, acceptances)
      case 'at-risk':
        return judgeObjectsAtRisk(scope)
      case 'cannot-run':
        return judgeRuns(scope)
      case 'orphan':
        return judgeOrphans(scope, acceptances)
      default:
        return judgeVerdict(scope, condition, required(assessment, 'a target'))
    }
  }
  const inFleet = fleetGaps(view)
  const judgements = conditions.map((condition) => {
    const { gaps, ...rest } = judge(condition)
    return { condition, ...rest, gaps: [...inFleet, ...gapsOfUnreadFolders(scope, condition), ...gaps] }
  })
  const byCondition = <Item>(itemsOf: (judgement: Judgement) => Item[]): Map<Condition, Item[]> =>
    new Map(judgements.flatMap((each) => (itemsOf(each).length > 0 ? [[each.condition, itemsOf(each)]] : [])))
  const { warnings, notChecked, accepted } = combined(judgements)
  return {
    conditions,
    occurrences: byCondition(({ occurrences }) => occurrences),
    gaps: byCondition(({ gaps }) => uniqueBy(gaps, ({ stack, message }) => `${stack}\n${message}`)),
    warnings,
    notChecked: uniqueBy(notChecked, ({ stack, reason }) => `${stack}\n${reason}`),
    accepted,
    unusedAcceptances: acceptances.unused(),
    stackCount: (change ? new GateScope(view) : scope).stacks.length,
    reach: change && reachOf(scope, change),
  }
}

export function outcomeOf({ occurrences, gaps }: GateResult): GateOutcome {
  if (occurrences.size > 0) return 'failed'
  return gaps.size > 0 ? 'not-judged' : 'passed'
}

/** These may hide whole stacks or readers, and so any condition. */
function fleetGaps(view: FleetView): GateGap[] {
  return [
    ...view.fleet.sources.flatMap(({ error }) => (error ? fleetGap(error, '') : [])),
    ...mistypedSafeguards(view).map((message) => fleetGap(message, 'Correct the entry, or delete it.')),
  ]
}

/** A folder that gave no stack may be one. It counts if the change touches it, or could break it as a reader. */
function gapsOfUnreadFolders(scope: GateScope, condition: Condition): GateGap[] {
  const { view, change, before } = scope
  const { folders } = view.unreadReaders
  const mayBeBroken = folders.length > 0 && condition === 'broken-read' && mayBreakAnyReader(scope)
  const isTouched = ({ subject, message, evidence }: Problem): boolean => {
    const [place] = inLiveRepos(evidence ? [evidence] : [])
    if (!change) return !view.fleet.sources.some(({ name, dashboard }) => dashboard && name === place?.repo)
    const files = change.repos.find(({ name }) => name === place?.repo)?.files ?? []
    return (
      !before?.unreadReaders.folders.some((old) => old.subject === subject && old.message === message) ||
      [...files].some((file) => place && parentPath(file) === parentPath(place.file))
    )
  }
  return folders
    .filter((problem) => mayBeBroken || isTouched(problem))
    .map(({ subject, message, evidence }) => ({
      stack: null,
      rule: 'unreadable-code',
      message: `\`${subject}\` could not be read, and its folder may be a stack: ${message}.`,
      remedy: 'Fix the file, or exclude the folder in tfleet.yaml.',
      place: inLiveRepos(evidence ? [evidence] : [])[0] ?? null,
    }))
}
