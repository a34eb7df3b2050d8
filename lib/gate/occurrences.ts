import type { FleetView } from '@/lib/analysis/fleet-view'
import { brokenReads, type Loss, losses } from '@/lib/analysis/hazards'
import { UserError } from '@/lib/common/errors'
import { READ_RULES } from '@/lib/terraform/compatibility/state-reads'
import { formatRelease } from '@/lib/terraform/version'
import { findingsOfLoss } from '@/lib/upgrades/hazard-findings'
import type { Assessment } from '@/lib/upgrades/target'
import { waiverLines } from '@/lib/upgrades/waivers'
import type { Condition } from './conditions'

export interface Occurrence {
  condition: Condition
  stack: string
  message: string
  /** The lines of tfleet.yaml that would accept it. */
  waiver?: string | null
}

/** Everything that `--fail-on` names and that occurs. What tfleet.yaml waives does not count. */
export function occurrencesOf(
  conditions: readonly Condition[],
  view: FleetView,
  assessment: Assessment | null,
): Occurrence[] {
  return conditions.flatMap((condition) => {
    if (condition === 'broken-read') return readOccurrences(view)
    if (condition === 'destroy' || condition === 'at-risk') return lossOccurrences(view, condition)
    if (!assessment) throw new UserError(`Failing on "${condition}" needs a target.`)
    return assessment.stacks
      .filter(({ verdict }) => verdict === condition)
      .map(({ facts, findings }) => ({
        condition,
        stack: facts.id,
        message: findings[0]?.message ?? `It is ${condition}.`,
      }))
  })
}

function readOccurrences(view: FleetView): Occurrence[] {
  const todayFirst = brokenReads(view).sort((a, b) => Number(b.when === 'today') - Number(a.when === 'today'))
  return todayFirst.map(({ when, read: { reader, producer }, failure: { release, rule, fix } }) => {
    const moment = when === 'today' ? 'today' : 'after that stack’s next apply'
    return {
      condition: 'broken-read',
      stack: producer.id,
      message: `\`${reader.name}\` on ${formatRelease(release)} cannot read \`${producer.name}\` ${moment}: it fails on ${READ_RULES[rule].cause}.${fix ? ` Upgrade it to ${formatRelease(fix)}.` : ''}`,
    }
  })
}

function lossOccurrences(view: FleetView, condition: Loss['kind']): Occurrence[] {
  return losses(view)
    .filter(({ kind }) => kind === condition)
    .flatMap((loss) =>
      findingsOfLoss(view, loss).map((finding) => ({
        condition,
        stack: loss.facts.id,
        message: finding.message,
        waiver: waiverLines(loss.facts, finding),
      })),
    )
}
