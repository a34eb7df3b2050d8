import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Profile } from '@/lib/analysis/stack-facts'
import { groupBy } from '@/lib/common/collections'
import { managedInstanceCount } from '@/lib/terraform/state/summary'
import { formatRelease } from '@/lib/terraform/version'
import { gapsOfState, gapsToday, type GateGap } from './gap'

/** Objects whose fate only Terraform can know, as under a `for_each` over a data source. */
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
  return view.profiles.flatMap((profile) => (profile.code ? gapsOfStack(view, profile) : []))
}

function gapsOfStack(view: FleetView, profile: Profile): GateGap[] {
  const using = profile.releaseInUse
  const losses = view.replays.ofCurrentCode(profile, using)
  const summary = profile.stack.state?.summary
  // An unread module matters only to the objects that lie in it, or whose keys it decides.
  const needsModules = losses ? losses.unknown.length > 0 : !!summary && managedInstanceCount(summary) > 0
  const refusals = profile.waives('refused-moves') ? [] : (losses?.errors.slice(0, 1) ?? [])
  return [
    ...gapsOfState(view, profile),
    ...gapsToday(view, profile, ['unreadable-code', 'shared-state']),
    ...(needsModules ? gapsToday(view, profile, ['unread-module']) : []),
    ...refusals.map(({ summary, detail }): GateGap => ({
      stack: profile.id,
      rule: 'refused-moves',
      message: `${formatRelease(using)} would refuse to plan it. ${summary}: ${detail}.`,
      remedy: 'Correct the block, or the declaration that it names.',
    })),
  ]
}

/** For the stacks that were judged. */
export function objectsNotChecked(view: FleetView, unjudged: ReadonlySet<string | null>): NotChecked[] {
  return view.profiles.flatMap((profile) => {
    const losses = unjudged.has(profile.id) ? null : view.replays.ofCurrentCode(profile, profile.releaseInUse)
    return [...groupBy(losses?.unknown ?? [], ({ reason }) => reason ?? '')].map(([reason, instances]) => ({
      stack: profile.id,
      reason,
      addresses: instances.map(({ address }) => address),
    }))
  })
}
