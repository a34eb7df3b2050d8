import type { FleetView } from '@/lib/analysis'
import { unique } from '@/lib/common/collections'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import { exactPins } from '@/lib/modules'
import type { AdoptionCost, TagRow } from '@/lib/upgrades'
import { memoize } from './memo'

export interface CostLine {
  text: string
  severity: 'loss' | 'work' | 'none'
}

export const exactPinsOf = memoize((view: FleetView) => exactPins(view))

export function tagRowId({ repo, ref }: TagRow): string {
  return `${repo}@${ref ?? 'HEAD'}`
}

/** The answer to "backport or adopt?" for the whole fleet. */
export function summariseAdvice(rows: readonly TagRow[], target: string): string {
  if (rows.length === 0) return `No module tag that was read blocks the upgrade to ${target}.`
  const count = (advice: TagRow['advice']): number => rows.filter((row) => row.advice === advice).length
  const held = unique(rows.flatMap(({ stacks }) => stacks)).length
  const answers = [
    count('backport') > 0 && `backport ${formatNumber(count('backport'))}`,
    count('adopt') > 0 && `replace ${formatNumber(count('adopt'))} with a later tag`,
    count('release') > 0 && `release new code for ${formatNumber(count('release'))}`,
  ].filter((answer) => answer !== false)
  const changes = rows.reduce((sum, { latest }) => sum + latest.breakingChanges, 0)
  const lost = rows.reduce((sum, { latest }) => sum + latest.objectsLost, 0)
  const costs = [
    changes > 0 && `bring ${plural(changes, 'breaking change')}`,
    lost > 0 && `put ${plural(lost, 'object')} at risk`,
  ].filter(Boolean)
  return [
    `${plural(rows.length, 'tag blocks', 'tags block')} the upgrade of ${plural(held, 'stack')} to ${target}: ${listOf(answers)}.`,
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
