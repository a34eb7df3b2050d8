import { cached, groupBy } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { formatRelease } from '@/lib/terraform/version'
import type { Assessment } from '../assess'
import type { Backport } from '../modules/backport'
import { tagTable } from '../modules/tag-table'
import { isSelected } from '../selection'
import { allAtOnce, phased } from './comparison'
import { castMovers, type Mover } from './movers'
import { orderMoves } from './order'
import { limitWaves } from './schedule'
import type { PlannedMove } from './simulation'
import { type NumberedMove, stepsOf } from './steps'
import type { PartnerRequest, Plan, Step, Wave } from './types'

const plans = new WeakMap<Assessment, Plan>()

/** From today's fleet to the target. The same assessment always gives the same plan. */
export function planFor(assessment: Assessment): Plan {
  return cached(plans, assessment, () => {
    const { view, target, stacks } = assessment
    const { scope, max_wave_size: limit } = view.policy.plan
    const { movers, unplanned } = castMovers(assessment)
    const { phases, stuck } = orderMoves(movers, view.policy)
    for (const [{ reader }, reason] of stuck) unplanned.set(reader.id, reason)
    const moves = numberMoves(phases.flatMap((waves) => (limit ? limitWaves(waves, limit) : waves)))

    const proposed = tagTable(assessment).flatMap(({ advice, backport }) =>
      advice === 'backport' && backport ? [backport] : [],
    )
    const steps = stepsOf(
      assessment,
      moves,
      new Map(proposed.map((backport) => [`${backport.repo}\n${backport.from}`, backport])),
    )
    const waves = wavesOf(assessment, steps, moves)
    const planned = new Set(steps.map(({ stack }) => stack))
    return {
      target: formatRelease(target),
      releases: releasesUsed(proposed, steps),
      waves,
      unplanned: stacks.flatMap(({ profile: { id, stack } }) => {
        const reason = (!scope || isSelected(scope, stack)) && unplanned.get(id)
        return reason ? [{ stack: id, reason: `${reason.charAt(0).toUpperCase()}${reason.slice(1)}.` }] : []
      }),
      notes: notesOn(assessment, steps),
      comparison: {
        allAtOnce: allAtOnce(movers.filter(({ reader }) => planned.has(reader.id))),
        phased: phased(waves),
      },
    }
  })
}

/** A partner's move is a request, due before the next wave. A wave of requests alone is no wave. */
function numberMoves(waves: PlannedMove[][]): NumberedMove[] {
  const groupNames = new Map<readonly Mover[], string>()
  let number = 0
  return waves.flatMap((wave) => {
    if (wave.some(({ mover }) => mover.reader.profile)) number++
    return wave.map((move) => ({
      ...move,
      wave: move.mover.reader.profile ? number : number + 1,
      groupName: move.group && cached(groupNames, move.group, () => `group-${groupNames.size + 1}`),
    }))
  })
}

function wavesOf({ stacks }: Assessment, steps: Step[], moves: NumberedMove[]): Wave[] {
  const order = new Map(stacks.map(({ profile }, index) => [profile.id, index]))
  const requests = moves
    .filter(({ mover }) => !mover.reader.profile)
    .map(({ mover: { reader }, from, to, wave }): [number, PartnerRequest] => {
      const waiting = steps.filter(({ waitsFor }) =>
        waitsFor.some((wait) => wait.stack === reader.id && wait.wave === wave),
      )
      const due = waiting.reduce((first, step) => Math.min(first, step.wave), waiting[0]?.wave ?? wave)
      return [
        due,
        {
          partner: reader.name,
          from: formatRelease(from.at),
          to: formatRelease(to.at),
          stacks: waiting.map(({ stack }) => stack),
        },
      ]
    })
  return [...groupBy(steps, ({ wave }) => wave)]
    .sort(([a], [b]) => a - b)
    .map(([number, inWave]) => ({
      number,
      requests: requests.filter(([due]) => due === number).map(([, request]) => request),
      steps: inWave.sort((a, b) => (order.get(a.stack) ?? 0) - (order.get(b.stack) ?? 0)),
    }))
}

function releasesUsed(proposed: Backport[], steps: Step[]): Backport[] {
  const used = new Set(
    steps.flatMap(({ actions }) =>
      actions.flatMap((action) =>
        action.kind === 'module' && action.awaitsRelease ? [`${action.repo} ${action.to}`] : [],
      ),
    ),
  )
  return proposed.filter(({ repo, tag }) => used.has(`${repo} ${tag}`))
}

function notesOn({ view }: Assessment, steps: Step[]): string[] {
  const moving = new Set(steps.map(({ stack }) => stack))
  // Steps of a wave are taken one by one, so even two stacks of the same wave differ for a while.
  const mixed = view.edges.filter(
    ({ kind, method, fetchesOutputs, consumer, producer }) =>
      kind === 'dependency' && !method && fetchesOutputs && (moving.has(consumer) || moving.has(producer)),
  )
  const { scope, max_wave_size: limit = Infinity } = view.policy.plan
  const forced = scope ? view.profiles.filter(({ id, stack }) => moving.has(id) && !isSelected(scope, stack)) : []
  const oversized = [...groupBy(steps, ({ group }) => group)].filter(
    ([group, members]) => group && members.length > limit,
  )
  return [
    mixed.length > 0 &&
      `Versions will differ across ${plural(mixed.length, 'Terragrunt dependency', 'Terragrunt dependencies')}. That needs a version manager (tfenv, tenv or mise), so that each unit’s own binary fetches its outputs. If one binary runs all units, set \`one_binary\` in tfleet.yaml.`,
    forced.length > 0 &&
      `${plural(forced.length, 'stack')} outside the scope must move too, as far as the stacks in scope need.`,
    oversized.length > 0 &&
      `${plural(oversized.length, 'group is', 'groups are')} larger than the wave size limit, and cannot be split.`,
  ].filter((note) => note !== false)
}
