import { formatNumber, plural } from '@/lib/common/text'
import { alert, aside, code, heading, inline, names, strong } from '../document/build'
import type { Block, Inline } from '../document/model'
import type { Scope } from '../scope'

/** `2026-03-01 14:05 UTC` */
function moment(time: string | Date): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`
}

export function sampleLabel({ isSample }: Scope): Block[] {
  return isSample ? [alert(strong('Sample fleet.'), ' These stacks were generated to show what tfleet does.')] : []
}

/** The title, and what the report covers and rests on. */
export function opening(scope: Scope): Block[] {
  return [heading(1, titleOf(scope)), aside(coverage(scope)), ...sampleLabel(scope), ...outdatedSources(scope)]
}

function titleOf(scope: Scope): Inline {
  const { onlyStack, onlyWave, plan } = scope
  const goal = `to ${scope.assessment.target.label}`
  if (onlyStack) return ['Upgrade ', code(onlyStack.facts.name), ` ${goal}`]
  return [`Upgrade ${goal}${onlyWave ? `: wave ${onlyWave.number} of ${plan.waves.length}` : ''}`]
}

function coverage({ assessment, stacks, migration, isFiltered, onlyStack, description }: Scope): Inline {
  const { fleet, now } = assessment.view
  const [oldest] = fleet.sources.flatMap(({ kind, readAt }) => (kind !== 'modules' && readAt) || []).sort()
  const whole = plural(assessment.stacks.length, 'stack')
  return inline(
    isFiltered ? `${formatNumber(stacks.length)} of ${whole}` : whole,
    // As code, so that an owner such as @org/team is not notified by a pull request.
    isFiltered && !onlyStack && [': ', code(description)],
    migration && [' · migration ', code(migration.name), `, saved ${migration.createdAt.slice(0, 10)}`],
    oldest ? ` · as scanned ${moment(oldest)}` : ` · written ${moment(now)}`,
  )
}

function outdatedSources({ assessment: { view } }: Scope): Block[] {
  const outdated = view.fleet.sources.filter((source) => source.error ?? view.staleSources.includes(source))
  if (outdated.length === 0) return []
  const sources = names(
    outdated.map(({ name }) => name),
    3,
  )
  return [
    alert(
      strong('Out of date.'),
      ' The latest content of ',
      sources,
      ' was not read, so stacks may be missing or may have changed.',
    ),
  ]
}
