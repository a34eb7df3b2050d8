import { unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import type { StackAssessment } from '@/lib/readiness/judge'
import { brokenToday } from '@/lib/readiness/reads'
import type { Finding } from '@/lib/readiness/types'
import { alert, names, strong } from '../document/build'
import type { Block } from '../document/model'
import type { Scope } from '../scope'

/** These are about today, whatever the target, so they come before everything else. */
const HAZARD_RULES: readonly string[] = ['broken-read', 'pending-destroy', 'stranded-objects']

const MAX_NAMES = 3

export function isHazard({ rule, severity }: Finding): boolean {
  return HAZARD_RULES.includes(rule) && severity !== 'note'
}

export function hazardAlerts(scope: Scope): Block[] {
  const having = (...rules: string[]): StackAssessment[] =>
    scope.stacks.filter(({ findings }) => findings.some((finding) => isHazard(finding) && rules.includes(finding.rule)))
  const flagged = new Set(having('broken-read').map(({ profile }) => profile.id))
  const reads = brokenToday(scope.assessment.view)
    .map(({ read }) => read)
    .filter(({ reader, producer }) => flagged.has(reader.id) || flagged.has(producer.id))
  const losing = having('pending-destroy', 'stranded-objects').map(({ profile }) => profile.name)
  const readers = names(unique(reads.map(({ reader }) => reader.name)), MAX_NAMES)
  const producers = names(unique(reads.map(({ producer }) => producer.name)), MAX_NAMES)
  return [
    reads.length > 0 &&
      alert(
        strong(`${plural(reads.length, 'read is', 'reads are')} broken today:`),
        ' ',
        readers,
        ' cannot read ',
        producers,
        '.',
      ),
    losing.length > 0 &&
      alert(
        strong(`An apply can destroy objects in ${plural(losing.length, 'stack')}:`),
        ' ',
        names(losing, MAX_NAMES),
        '.',
      ),
  ].filter((block) => block !== false)
}
