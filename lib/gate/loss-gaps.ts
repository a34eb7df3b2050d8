import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { groupBy } from '@/lib/common/collections'
import { managedInstanceCount } from '@/lib/terraform/state/summary'
import { formatRelease } from '@/lib/terraform/version'
import { gapsOfState, gapsToday, type GateGap } from './gap'

/** Objects whose outcome only Terraform can know, as under a `for_each` over a data source. */
export interface NotChecked {
  stack: string
  reason: string
  addresses: string[]
}

/** What keeps the replay of a stack's code over its state from showing every lost object. */
export function lossGaps(view: FleetView): GateGap[] {
  if (!view.fleet.sources.some(({ kind }) => kind === 'repo')) {
    const message = 'No repo was scanned, so there is no code to compare with the states.'
    return [{ stack: null, rule: null, message, remedy: 'Add `--repo`.' }]
  }
  return view.stackFacts.flatMap((facts) => (facts.code ? gapsOfStack(view, facts) : []))
}

function gapsOfStack(view: FleetView, facts: StackFacts): GateGap[] {
  const using = facts.releaseInUse
  const losses = view.replays.ofCurrentCode(facts, using)
  const summary = facts.stack.state?.summary
  // An unread module matters only to the objects that lie in it, or whose keys it decides.
  const needsModules = losses ? losses.unknown.length > 0 : !!summary && managedInstanceCount(summary) > 0
  const refusals = facts.waives('refused-moves') ? [] : (losses?.errors.slice(0, 1) ?? [])
  return [
    ...gapsOfState(view, facts),
    ...gapsToday(view, facts, ['unreadable-code', 'shared-state']),
    ...(needsModules ? gapsToday(view, facts, ['unread-module']) : []),
    ...refusals.map(({ summary, detail }): GateGap => ({
      stack: facts.id,
      rule: 'refused-moves',
      message: `${formatRelease(using)} would refuse to plan it. ${summary}: ${detail}.`,
      remedy: 'Correct the block, or the declaration that it names.',
    })),
  ]
}

/** For the stacks that were judged. */
export function objectsNotChecked(view: FleetView, unjudged: ReadonlySet<string | null>): NotChecked[] {
  return view.stackFacts.flatMap((facts) => {
    const losses = unjudged.has(facts.id) ? null : view.replays.ofCurrentCode(facts, facts.releaseInUse)
    return [...groupBy(losses?.unknown ?? [], ({ reason }) => reason ?? '')].map(([reason, instances]) => ({
      stack: facts.id,
      reason,
      addresses: instances.map(({ address }) => address),
    }))
  })
}
