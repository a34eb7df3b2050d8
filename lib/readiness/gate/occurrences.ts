import { UserError } from '@/lib/common/errors'
import { READ_RULES } from '@/lib/terraform/compatibility/state-reads'
import { formatRelease } from '@/lib/terraform/version'
import type { FleetView } from '../fleet-view'
import { brokenByNextApply, brokenToday, type FailingRead } from '../reads'
import type { Assessment } from '../target'
import { waiverLines } from '../waivers'
import { type Condition, findingsToday } from './conditions'

export interface Occurrence {
  condition: Condition
  stack: string
  message: string
  /** The lines of tfleet.yaml that would accept it. */
  waiver?: string | null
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
    ({ read: { reader, producer }, failure: { release, rule, fix } }: FailingRead): Occurrence => ({
      condition: 'broken-read',
      stack: producer.id,
      message: `\`${reader.name}\` on ${formatRelease(release)} cannot read \`${producer.name}\` ${when}: it fails on ${READ_RULES[rule].cause}.${fix ? ` Move it to ${formatRelease(fix)}.` : ''}`,
    })
  const counts = ({ read }: FailingRead): boolean => !read.producerWaiver && !read.readerWaiver
  return [
    ...brokenToday(view).filter(counts).map(describe('today')),
    ...brokenByNextApply(view).filter(counts).map(describe('after that stack’s next apply')),
  ]
}

function losses(view: FleetView, condition: keyof typeof RULE_OF_HAZARD): Occurrence[] {
  return view.profiles.flatMap((profile) =>
    findingsToday(view, profile, [RULE_OF_HAZARD[condition]]).map((finding) => ({
      condition,
      stack: profile.id,
      message: finding.message,
      waiver: waiverLines(profile, finding),
    })),
  )
}
