import type { BinaryRule } from '../upgrade'
import { producerWouldBeUnreadable, readerWouldBreak } from './read-findings'

/** Only where tfleet.yaml says `one_binary`. Otherwise the producer's own version fetches its outputs. */
export const dependencyOutputs: BinaryRule = {
  id: 'dependency-outputs',
  title: 'One binary could not fetch a dependency’s outputs',
  orders: true,
  check: (move) => [
    ...move.profile.readers.flatMap((read) => (read.method === 'output' ? readerWouldBreak(move, read) : [])),
    ...move.profile.producers.flatMap((read) =>
      read.method === 'output' ? producerWouldBeUnreadable(move, read) : [],
    ),
  ],
}
