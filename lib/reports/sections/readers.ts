import { blockingReaders } from '@/lib/analysis'
import { formatRelease } from '@/lib/terraform/version'
import { abridged, code, heading, inline, names, paragraph, table, titled } from '../document/build'
import type { Block } from '../document/model'
import type { Scope } from '../scope'

const LIMITS = { shown: 10, folded: 200, rest: '`--filter rule=reader-breaks` lists them all' }

export function blockingReaderTable(scope: Scope): Block[] {
  const { view, target } = scope.assessment
  const blocking = (target.binary ? blockingReaders(view, target.binary) : []).filter(
    ({ reader, producers }) => scope.includes(reader.id) || producers.some(({ id }) => scope.includes(id)),
  )
  if (blocking.length === 0) return []
  return titled(heading(2, 'Readers to upgrade first'), [
    paragraph(
      `Each of these could fail to read a state once ${scope.target} has written it. A small upgrade prevents that.`,
    ),
    ...abridged(blocking, LIMITS, (some) =>
      table(
        ['Reader', 'Runs', 'Safe from', 'Reads'],
        some.map(({ reader, release, protectedBy, producers }) => [
          inline(code(reader.name), !reader.facts && ' (partner)'),
          [formatRelease(release)],
          [protectedBy ? formatRelease(protectedBy) : 'no release'],
          names(
            producers.map(({ name }) => name),
            2,
          ),
        ]),
      ),
    ),
  ])
}
