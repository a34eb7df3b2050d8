import { groupBy, unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { describeEvidence, evidenceUrl } from '@/lib/fleet/evidence'
import type { Evidence } from '@/lib/fleet/model'
import { RULES, ruleTitle } from '@/lib/readiness/rules'
import { type Finding, SEVERITIES } from '@/lib/readiness/types'
import {
  abridged,
  aside,
  code,
  details,
  heading,
  inline,
  item,
  list,
  names,
  prose,
  status,
  strong,
  titled,
} from '../document/build'
import type { Block, Inline, ListItem } from '../document/model'
import type { Scope } from '../scope'
import { isHazard } from './hazards'

interface Occurrence {
  stack: string
  finding: Finding
}

const MAX_NAMES = 4
const MAX_EVIDENCE = 3
const SHOWN = { blocker: 5, gap: 3, warning: 3, note: 3 }
const FOLDED = 30

function occurrencesWhere({ stacks }: Scope, test: (finding: Finding) => boolean): Occurrence[] {
  return stacks.flatMap(({ profile, findings }) =>
    findings.filter(test).map((finding) => ({ stack: profile.name, finding })),
  )
}

export function wrongToday(scope: Scope): Block[] {
  const found = occurrencesWhere(scope, isHazard)
  // A broken read is a finding on both of its ends. Once is enough, and the producer's also names a partner.
  const toldByProducer = new Set(
    found.flatMap(({ stack, finding }) =>
      finding.rule === 'broken-read' && !isOwnRead(scope, stack, finding)
        ? finding.related.map((id) => `${scope.nameOf(id)}\n${stack}`)
        : [],
    ),
  )
  const isRepeat = ({ stack, finding }: Occurrence): boolean =>
    finding.rule === 'broken-read' &&
    isOwnRead(scope, stack, finding) &&
    finding.related.every((id) => toldByProducer.has(`${stack}\n${scope.nameOf(id)}`))
  return titled(
    heading(2, 'Wrong today'),
    byRule(
      scope,
      found.filter((one) => !isRepeat(one)),
    ),
  )
}

/** Whether the stack is the reading end of the finding. */
function isOwnRead({ assessment }: Scope, stack: string, { related: [other = ''] }: Finding): boolean {
  return assessment.view.byId.get(other)?.readers.some(({ reader }) => reader.name === stack) ?? false
}

export function obstacles(scope: Scope): Block[] {
  const found = occurrencesWhere(
    scope,
    (finding) => !isHazard(finding) && ['blocker', 'gap'].includes(finding.severity),
  )
  return titled(heading(2, 'What stands in the way'), byRule(scope, found))
}

export function remarks(scope: Scope): Block[] {
  const warnings = occurrencesWhere(scope, (finding) => !isHazard(finding) && finding.severity === 'warning')
  const waived = occurrencesWhere(scope, (finding) => finding.waived !== null)
  const notes = occurrencesWhere(scope, (finding) => finding.severity === 'note' && !finding.waived)
  return titled(heading(2, 'Warnings and notes'), [
    ...byRule(scope, warnings),
    ...byRule(scope, waived),
    ...details(plural(notes.length, 'note'), byRule(scope, notes)),
  ])
}

function byRule(scope: Scope, occurrences: Occurrence[]): Block[] {
  const rankOf = ({ finding }: Occurrence): number =>
    SEVERITIES.indexOf(finding.severity) * RULES.length + RULES.findIndex(({ id }) => id === finding.rule)
  return [...groupBy(occurrences, rankOf)].sort(([a], [b]) => a - b).flatMap(([, same]) => ruleBlocks(scope, same))
}

/** Findings with the same words become one entry, and the entries that touch the most stacks come first. */
function ruleBlocks(scope: Scope, occurrences: Occurrence[]): Block[] {
  const [first] = occurrences
  if (!first) return []
  const { rule, severity, waived } = first.finding
  const isAskedFor = scope.filter.rule?.includes(rule) ?? false
  const causes = [
    ...groupBy(occurrences, ({ finding }) => `${finding.message} ${finding.remedy} ${finding.waived?.reason}`).values(),
  ]
  const limits = {
    shown: isAskedFor ? Infinity : SHOWN[severity],
    folded: FOLDED,
    rest: `\`--filter rule=${rule}\` lists them all`,
  }
  const stacks = plural(new Set(occurrences.map(({ stack }) => stack)).size, 'stack')
  return [
    heading(3, `${waived ? 'Waived: ' : ''}${ruleTitle(rule)}`),
    aside(status(severity), ` · ${stacks} · rule `, code(rule)),
    ...abridged(
      causes.sort((a, b) => b.length - a.length),
      limits,
      (some) => list(some.flatMap((same) => causeItem(scope, same, isAskedFor ? Infinity : MAX_NAMES))),
    ),
  ]
}

function causeItem(scope: Scope, same: Occurrence[], maxNames: number): ListItem[] {
  const [first] = same
  if (!first) return []
  const { finding } = first
  const places = finding.evidence.filter(({ kind }) => kind === 'file')
  const isCommon = same.every((other) => JSON.stringify(other.finding.evidence) === JSON.stringify(finding.evidence))
  return [
    {
      text: inline(names(unique(same.map(({ stack }) => stack)), maxNames), ': ', prose(finding.message)),
      blocks: adviceOn(scope, finding, isCommon ? places.slice(0, MAX_EVIDENCE) : []),
    },
  ]
}

/** What stands under a finding's message. */
export function adviceOn({ assessment }: Scope, { remedy, waived }: Finding, evidence: Evidence[]): Block[] {
  const links = evidence.flatMap((one, index): Inline => [
    index === 0 ? ' See ' : ', ',
    code(describeEvidence(one), evidenceUrl(one, assessment.view.fleet.sources)),
  ])
  const waiver =
    waived && item(strong('Waived:'), ` ${waived.reason}${waived.expires ? ` (until ${waived.expires})` : ''}`)
  return list([waiver ?? item(strong('Fix:'), ' ', prose(remedy), links, links.length > 0 && '.')])
}
