import { readerWouldBreak } from './read-findings'
import type { BinaryRule } from './rule'

export const readerBreaks: BinaryRule = {
  id: 'reader-breaks',
  title: 'A reader would break',
  orders: true,
  check: (move) =>
    move.profile.readers.flatMap((read) => (read.method === 'remote-state' ? readerWouldBreak(move, read) : [])),
}
