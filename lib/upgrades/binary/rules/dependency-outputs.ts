import type { BinaryRule } from '../upgrade'
import { producerWouldBeUnreadable, readerWouldBreak } from './read-findings'

/** Only where tfleet.yaml says `one_binary`. Otherwise the producer's own version fetches its outputs. */
export const dependencyOutputs: BinaryRule = {
  id: 'dependency-outputs',
  title: 'A dependency’s outputs could not be fetched',
  orders: true,
  check: (upgrade) => [
    ...upgrade.facts.readers.flatMap((read) => (read.method === 'output' ? readerWouldBreak(upgrade, read) : [])),
    ...upgrade.facts.producers.flatMap((read) =>
      read.method === 'output' ? producerWouldBeUnreadable(upgrade, read) : [],
    ),
  ],
}
