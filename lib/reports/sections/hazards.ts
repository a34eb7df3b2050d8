import { hazards, isLoss } from '@/lib/analysis'
import { unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { alert, names, strong } from '../document/build'
import type { Block } from '../document/model'
import type { Scope } from '../scope'

const MAX_NAMES = 3

/** These are about today, whatever the target, so they come before everything else. */
export function hazardAlerts(scope: Scope): Block[] {
  const all = hazards(scope.assessment.view)
  const reads = all
    .flatMap((hazard) => (hazard.kind === 'broken-read' && hazard.when === 'today' ? hazard.read : []))
    .filter(({ reader, producer }) => scope.includes(reader.id) || scope.includes(producer.id))
  const stacksWith = (ofLoss: boolean): string[] =>
    unique(
      all.flatMap((hazard) =>
        hazard.kind !== 'broken-read' && isLoss(hazard) === ofLoss && scope.includes(hazard.facts.id)
          ? hazard.facts.name
          : [],
      ),
    )
  const [losing, lacking] = [stacksWith(true), stacksWith(false)]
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
    lacking.length > 0 &&
      alert(
        strong(
          `${plural(lacking.length, 'stack reads', 'stacks read')} an output, a state or a unit that does not exist:`,
        ),
        ' ',
        names(lacking, MAX_NAMES),
        '.',
      ),
  ].filter((block) => block !== false)
}
