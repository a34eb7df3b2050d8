import { readerWouldBreak } from './read-findings'
import type { Rule } from './rule'

export const readerBreaks: Rule = {
  id: 'reader-breaks',
  title: 'A reader would break',
  orders: true,
  check: (move) =>
    move.profile.readers.flatMap((read) => (read.method === 'remote-state' ? readerWouldBreak(move, read) : [])),
}
