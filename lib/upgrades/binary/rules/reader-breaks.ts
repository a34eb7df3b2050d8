import type { BinaryRule } from '../upgrade'
import { readerWouldBreak } from './read-findings'

export const readerBreaks: BinaryRule = {
  id: 'reader-breaks',
  title: 'The upgrade would break a reader of this state',
  orders: true,
  check: (upgrade) =>
    upgrade.facts.readers.flatMap((read) => (read.method === 'remote-state' ? readerWouldBreak(upgrade, read) : [])),
}
