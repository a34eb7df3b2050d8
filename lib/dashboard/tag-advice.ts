import type { FleetView } from '@/lib/analysis'
import { unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { type Backport, exactPins } from '@/lib/modules'
import type { Action, Step } from '@/lib/planner'
import { type AdoptionCost, type Assessment, countAdvice, planFor, type TagRow } from '@/lib/upgrades'
import { memoize } from './memo'

export interface CostLine {
  text: string
  severity: 'loss' | 'work' | 'none'
}

export const exactPinsOf = memoize((view: FleetView) => exactPins(view))

export function tagRowId({ repo, ref }: TagRow): string {
  return `${repo}@${ref ?? 'HEAD'}`
}

/** The releases of the current plan that the step waits for. */
export function backportsOf(assessment: Assessment, { actions }: Step): Backport[] {
  return planFor(assessment).releases.filter(({ repo, tag }) =>
    actions.some((action) => action.kind === 'module' && action.repo === repo && action.to === tag),
  )
}

/** The first wave of the plan that changes a ref from the row's tag. */
export function firstWaveToLeave(assessment: Assessment, { repo, ref }: TagRow): number | null {
  const leaves = (action: Action): boolean => action.kind === 'module' && action.repo === repo && action.from === ref
  const { waves } = planFor(assessment)
  return waves.find(({ steps }) => steps.some(({ actions }) => actions.some(leaves)))?.number ?? null
}

/** The answer to "backport or adopt?" for the whole fleet. */
export function summariseAdvice(rows: readonly TagRow[], target: string): string {
  if (rows.length === 0) return `No module tag that was read blocks the upgrade to ${target}.`
  const held = unique(rows.flatMap(({ stacks }) => stacks)).length
  const changes = rows.reduce((sum, { latest }) => sum + latest.breakingChanges, 0)
  const lost = rows.reduce((sum, { latest }) => sum + latest.objectsLost, 0)
  const costs = [
    changes > 0 && `bring ${plural(changes, 'breaking change')}`,
    lost > 0 && `put ${plural(lost, 'object')} at risk`,
  ].filter(Boolean)
  return [
    `${plural(rows.length, 'tag blocks', 'tags block')} the upgrade of ${plural(held, 'stack')} to ${target}: ${countAdvice(rows)}.`,
    ...(costs.length > 0 ? [`Adopting the latest everywhere would ${costs.join(' and ')}.`] : []),
  ].join(' ')
}

export function costLines({
  tags,
  stacksBroken,
  breakingChanges,
  stacksLosing,
  objectsLost,
  stacksUnsure,
  stacksLeft,
}: AdoptionCost): CostLine[] {
  const lines: CostLine[] = []
  if (stacksLosing > 0) {
    const text = objectsLost > 0 ? `${plural(objectsLost, 'object')} at risk in` : 'Moved blocks are rejected in'
    lines.push({ text: `${text} ${plural(stacksLosing, 'stack')}`, severity: 'loss' })
  }
  if (stacksBroken > 0)
    lines.push({
      text: `${plural(breakingChanges, 'breaking change')} in ${plural(stacksBroken, 'stack')}`,
      severity: 'work',
    })
  if (stacksUnsure > 0) lines.push({ text: `Not fully known for ${plural(stacksUnsure, 'stack')}`, severity: 'work' })
  if (stacksLeft > 0)
    lines.push({
      text: tags.length > 0 ? `No tag for ${plural(stacksLeft, 'stack')}` : 'No tag works',
      severity: 'work',
    })
  return lines.length > 0 ? lines : [{ text: 'No side effects found', severity: 'none' }]
}
