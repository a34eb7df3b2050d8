import { producerWouldBeUnreadable } from './read-findings'
import type { Rule } from './rule'

export const producerUnreadable: Rule = {
  id: 'producer-unreadable',
  title: 'It could not read a producer',
  orders: true,
  check: (move) =>
    move.profile.producers.flatMap((read) =>
      read.method === 'remote-state' ? producerWouldBeUnreadable(move, read) : [],
    ),
}
