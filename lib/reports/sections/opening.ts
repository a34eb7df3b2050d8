import { listOf, plural } from '@/lib/common/text'
import { toolName } from '@/lib/terraform/version'
import { alert, aside, heading, prose, strong } from '../document/build'
import type { Block, Inline } from '../document/model'
import type { Scope } from '../scope'

export function targetName({ assessment: { target } }: Scope): string {
  return `${toolName(target.tool)} ${target.version}`
}

/** `2026-03-01 14:05 UTC` */
export function moment(time: string | Date): string {
  return `${new Date(time).toISOString().slice(0, 16).replace('T', ' ')} UTC`
}

export function sampleLabel({ isSample }: Scope): Block[] {
  return isSample ? [alert(strong('Sample fleet.'), ' These stacks were generated to show what tfleet does.')] : []
}

/** The title, and what the report covers and rests on. */
export function opening(scope: Scope, title: Inline): Block[] {
  const { assessment, stacks, migration, isFiltered } = scope
  const { fleet, now, staleSources } = assessment.view
  const [oldest] = fleet.sources.flatMap(({ kind, readAt }) => (kind !== 'modules' && readAt) || []).sort()
  const whole = plural(assessment.stacks.length, 'stack')
  const facts = [
    isFiltered ? `${stacks.length} of ${whole}: ${scope.description}` : whole,
    migration && `migration “${migration.name}”, saved ${migration.createdAt.slice(0, 10)}`,
    oldest ? `as scanned ${moment(oldest)}` : `written ${moment(now)}`,
  ]
  const failed = fleet.sources.filter(
    (source) => source.kind !== 'modules' && (source.error || staleSources.includes(source)),
  )
  const failedNames = listOf(
    failed.map(({ name }) => `\`${name}\``),
    3,
  )
  return [
    heading(1, title),
    aside(facts.filter(Boolean).join(' · ')),
    ...sampleLabel(scope),
    ...(failed.length > 0
      ? [
          alert(
            strong('Out of date.'),
            ' ',
            prose(`The latest content of ${failedNames} was not read, so stacks may be missing or may have changed.`),
          ),
        ]
      : []),
  ]
}
