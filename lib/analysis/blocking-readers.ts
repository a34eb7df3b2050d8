import { compareText } from '@/lib/common/collections'
import type { Release } from '@/lib/terraform/version'
import type { FleetView } from './fleet-view'
import { worstFailureOf } from './read-outcome'
import type { Reader, StackFacts } from './stack-facts'
import { hasReached } from './versions'

/** A reader that an upgrade of its producers would break, or could break as far as is known. */
export interface BlockingReader {
  reader: Reader
  release: Release
  protectedBy: Release | null
  producers: StackFacts[]
}

/** Those that hold back the most producers first. */
export function blockingReaders({ stackFacts }: FleetView, target: Release): BlockingReader[] {
  const blocking = new Map<Reader, BlockingReader>()
  for (const producer of stackFacts.filter(({ versions }) => !hasReached(versions.release, target))) {
    for (const read of producer.readers) {
      const failure = worstFailureOf(read.ifProducerRuns(target))
      if (!failure) continue
      const [{ reader }, { release, fix }] = [read, failure]
      const entry = blocking.get(reader) ?? { reader, release, protectedBy: fix, producers: [] }
      if (fix && entry.protectedBy && hasReached(fix, entry.protectedBy)) entry.protectedBy = fix
      entry.producers.push(producer)
      blocking.set(reader, entry)
    }
  }
  return [...blocking.values()].sort(
    (a, b) => b.producers.length - a.producers.length || compareText(a.reader.name, b.reader.name),
  )
}
