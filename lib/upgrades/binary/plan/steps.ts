import type { Profile } from '@/lib/analysis/stack-facts'
import { failureOf } from '@/lib/analysis/state-features'
import { isNewer } from '@/lib/analysis/versions'
import { compareText, groupBy, required } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import type { Backport } from '@/lib/modules/backport'
import type { Purpose, Step } from '@/lib/planner/plan'
import { STOPS } from '@/lib/terraform/compatibility/boundaries'
import { READ_RULES } from '@/lib/terraform/compatibility/state-reads'
import { compareReleases, formatRelease, type Release, seriesOf } from '@/lib/terraform/version'
import type { Assessment } from '../../target'
import { needsProviderRewrite } from '../rules/legacy-providers'
import { actionsAlong, replacementAction } from './actions'
import { type Mover, traitsAfter } from './nodes'
import { isHop, type PlannedMove, survives } from './positions'

export interface NumberedMove extends PlannedMove {
  wave: number
  groupName: string | null
}

export function stepsOf(
  assessment: Assessment,
  moves: NumberedMove[],
  backports: ReadonlyMap<string, Backport>,
): Step[] {
  const byMover = groupBy(moves, ({ mover }) => mover)
  return [...byMover].flatMap(([mover, own]) => {
    const assessed = assessment.byId.get(mover.reader.id)
    if (!assessed) return []
    const { profile, findings } = assessed
    const releases = [startOf(profile, mover.start.at, required(own[0]).to.at), ...own.map(({ to }) => to.at)]
    const actions = actionsAlong(assessment.view, assessed, releases, backports)
    const gaps = findings.filter(({ severity }) => severity === 'gap').map(({ rule, message }) => ({ rule, message }))
    const skipsRewriteStop = !releases.slice(1).some(({ version }) => seriesOf(version) === STOPS.rewriteProviders)
    const replacing = skipsRewriteStop ? own.find(({ to }) => needsProviderRewrite(profile, to.at)) : undefined
    const waitedFor = new Set<NumberedMove>()
    return own.map((move, index): Step => {
      const [from, to] = [formatRelease(required(releases[index])), formatRelease(move.to.at)]
      const stop = isHop(move) ? undefined : move.from.route[0]
      const purpose = stop?.purpose === 'target' && from === to ? 'repair' : (stop?.purpose ?? 'unblock')
      return {
        id: `${profile.id}@${to}`,
        wave: move.wave,
        stack: profile.id,
        from,
        to,
        group: move.groupName,
        purpose,
        reason: reasonFor(purpose, move),
        waitsFor: waitsOf(move, byMover, waitedFor),
        actions: [...(actions[index] ?? []), ...(move === replacing ? [replacementAction(profile)] : [])],
        gaps,
        ...(index === 0 && profile.versions.pinned && profile.versions.pinned !== releases[0] && { isPinAhead: true }),
        ...(move === replacing && { replacesProviders: profile.legacyProviders }),
      }
    })
  })
}

/** A pin that ran ahead of the state is not where the stack really stands. */
function startOf(
  { versions: { stateRelease, release, assumed } }: Profile,
  standing: Release,
  firstStop: Release,
): Release {
  if (standing !== assumed) return standing
  const isAhead = standing.tool === firstStop.tool && compareReleases(standing, firstStop) >= 0
  return isAhead && stateRelease && !isNewer(stateRelease, standing) ? stateRelease : (release ?? standing)
}

function reasonFor(purpose: Purpose, { mover, from, to, group }: NumberedMove): string {
  const together = group
    ? ` The ${group.length} stacks of its group read each other: switch all their binaries before any of them applies.`
    : ''
  const freed = (): string[] =>
    mover.producers
      .filter((tie) =>
        tie.producer.start.route.some(({ release }) => !survives(from, traitsAfter(tie.producer, null, release), tie)),
      )
      .map(({ producer }) => `\`${producer.reader.name}\``)
  const reasons: Record<Purpose, () => string> = {
    target: () => 'Its move to the target.',
    repair: () => 'It runs the target already, but something must be mended before its next apply.',
    'advised-stop': () => 'Upstream advises an apply on each release up to 0.14.',
    'required-stop': () =>
      to.at.version.startsWith('0.12.')
        ? 'A required stop: only 0.12 converts code from 0.11.'
        : 'A required stop: an apply on 0.13 rewrites its provider addresses. 0.12.26 is not needed first.',
    unblock: () =>
      `A small move that lets it go on reading ${listOf(freed(), 3) || 'its producers'} once that has moved.`,
  }
  return reasons[purpose]() + together
}

/** For each reader, its last move before which it could not have read what this step writes. */
function waitsOf(
  move: NumberedMove,
  byMover: Map<Mover, NumberedMove[]>,
  waitedFor: Set<NumberedMove>,
): Step['waitsFor'] {
  const { traits } = move.to
  const waits = move.mover.readers.flatMap((tie) => {
    const needed = byMover.get(tie.reader)?.findLast(({ from }) => !survives(from, traits, tie))
    if (!traits || !needed || waitedFor.has(needed) || (move.group && needed.group === move.group)) return []
    waitedFor.add(needed)
    const rule = failureOf(needed.from.at, traits, tie.method)
    const cause = rule
      ? `${formatRelease(needed.from.at)} fails on ${READ_RULES[rule].cause}`
      : 'a stop on its way could not read the new state'
    return [
      {
        stack: tie.reader.reader.id,
        wave: needed.wave,
        why: `It reads this state, so it moves to ${formatRelease(needed.to.at)} first: ${cause}.`,
      },
    ]
  })
  return waits.sort((a, b) => a.wave - b.wave || compareText(a.stack, b.stack))
}
