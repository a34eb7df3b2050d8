import { UserError } from '@/lib/common/errors'
import { listOf } from '@/lib/common/text'
import { READ_RULES } from '@/lib/terraform/compatibility/state-reads'
import { formatRelease } from '@/lib/terraform/version'
import { type Assessment, assessStack } from './assess'
import type { FleetView } from './fleet-view'
import { brokenByNextApply, brokenToday, type FailingRead } from './reads'
import { RULES } from './rules'
import { type Verdict, VERDICTS } from './types'
import { isWaivedOnProducer, isWaivedOnReader } from './waivers'

/** These judge the code and pins as they are, so they need no target. */
export const HAZARDS = ['broken-read', 'destroy', 'at-risk'] as const

export type Hazard = (typeof HAZARDS)[number]
export type Condition = Hazard | Verdict

export const CONDITIONS: readonly Condition[] = [...VERDICTS, ...HAZARDS]

export interface Occurrence {
  condition: Condition
  stack: string
  message: string
}

const RULE_OF_HAZARD = { destroy: 'pending-destroy', 'at-risk': 'stranded-objects' } as const

/** Everything that `--fail-on` names and that occurs. What tfleet.yaml waives does not count. */
export function occurrencesOf(
  conditions: readonly Condition[],
  view: FleetView,
  assessment: Assessment | null,
): Occurrence[] {
  return conditions.flatMap((condition) => {
    if (condition === 'broken-read') return brokenReads(view)
    if (condition === 'destroy' || condition === 'at-risk') return losses(view, condition)
    if (!assessment) throw new UserError(`Failing on "${condition}" needs a target.`)
    return assessment.stacks
      .filter(({ verdict }) => verdict === condition)
      .map(({ profile, findings }) => ({
        condition,
        stack: profile.id,
        message: findings[0]?.message ?? `It is ${condition}.`,
      }))
  })
}

function brokenReads(view: FleetView): Occurrence[] {
  const describe =
    (when: string) =>
    ({ reader, producer, release, rule, fix }: FailingRead): Occurrence => ({
      condition: 'broken-read',
      stack: producer.id,
      message: `\`${reader.name}\` on ${formatRelease(release)} cannot read \`${producer.name}\` ${when}: it fails on ${READ_RULES[rule].cause}.${fix ? ` Move it to ${formatRelease(fix)}.` : ''}`,
    })
  const counts = (read: FailingRead): boolean => !isWaivedOnProducer(view, read) && !isWaivedOnReader(view, read)
  return [
    ...brokenToday(view).filter(counts).map(describe('today')),
    ...brokenByNextApply(view).filter(counts).map(describe('after that stack’s next apply')),
  ]
}

function losses(view: FleetView, condition: keyof typeof RULE_OF_HAZARD): Occurrence[] {
  const rules = RULES.filter(({ id }) => id === RULE_OF_HAZARD[condition])
  return view.profiles.flatMap((profile) => {
    const using = profile.versions.assumed ?? profile.versions.possible.at(-1)
    const findings = using ? assessStack(view, profile, using, rules).findings : []
    const messages = findings.filter(({ waived }) => !waived).map(({ message }) => message)
    return messages.length > 0 ? [{ condition, stack: profile.id, message: listOf(messages) }] : []
  })
}
