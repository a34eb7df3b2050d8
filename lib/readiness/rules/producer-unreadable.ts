import { producerWouldBeUnreadable } from './read-findings'
import type { BinaryRule } from './rule'

export const producerUnreadable: BinaryRule = {
  id: 'producer-unreadable',
  title: 'It could not read a producer',
  orders: true,
  check: (move) =>
    move.profile.producers.flatMap((read) =>
      read.method === 'remote-state' ? producerWouldBeUnreadable(move, read) : [],
    ),
}
