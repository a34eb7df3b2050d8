import type { BinaryRule } from '../upgrade'
import { producerWouldBeUnreadable } from './read-findings'

export const producerUnreadable: BinaryRule = {
  id: 'producer-unreadable',
  title: 'It could not read a producer',
  orders: true,
  check: (upgrade) =>
    upgrade.facts.producers.flatMap((read) =>
      read.method === 'remote-state' ? producerWouldBeUnreadable(upgrade, read) : [],
    ),
}
