import type { BinaryRule } from '../upgrade'
import { producerWouldBeUnreadable } from './read-findings'

export const producerUnreadable: BinaryRule = {
  id: 'producer-unreadable',
  title: 'The target could not read a remote state',
  orders: true,
  check: (upgrade) =>
    upgrade.facts.producers.flatMap((read) =>
      read.method === 'remote-state' ? producerWouldBeUnreadable(upgrade, read) : [],
    ),
}
