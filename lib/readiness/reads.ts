import { compareText } from '@/lib/common/collections'
import type { ReadRule, StateTraits } from '@/lib/terraform/compatibility/state-reads'
import type { Release } from '@/lib/terraform/version'
import type { FleetView } from './fleet-view'
import type { Profile, Read, Reader } from './profile'
import { failureOf, smallestFix } from './traits'
import { hasReached } from './versions'

export interface FailingRead extends Read {
  rule: ReadRule
  /** The release that the reader is taken to run, and its smallest upgrade that would work. */
  release: Release
  fix: Release | null
}

/** A reader that the upgrade of its producers would, or for all that is known could, break. */
export interface FragileReader {
  reader: Reader
  release: Release
  protectedBy: Release | null
  producers: Profile[]
}

/** How the read fails today, as far as is known. */
export function failureToday({ reader, producer, method }: Read): ReadRule | null {
  const { assumed } = reader.versions
  return assumed && producer.stored && failureOf(assumed, producer.stored, method)
}

function failing(read: Read, state: StateTraits | null): FailingRead[] {
  const release = read.reader.versions.assumed
  const rule = release && state && failureOf(release, state, read.method)
  return release && state && rule ? [{ ...read, rule, release, fix: smallestFix(release, state, read.method) }] : []
}

export function brokenToday({ profiles }: FleetView): FailingRead[] {
  return profiles.flatMap(({ readers, selfRead, stored }) =>
    (selfRead ? [...readers, selfRead] : readers).flatMap((read) => failing(read, stored)),
  )
}

/** Reads that work today, and that the producer's next apply breaks, with its code and pin as they are. */
export function brokenByNextApply({ profiles }: FleetView): FailingRead[] {
  return profiles.flatMap((producer) => {
    const { assumed } = producer.versions
    const working = producer.readers.filter((read) => failing(read, producer.stored).length === 0)
    return assumed ? working.flatMap((read) => failing(read, producer.writes(assumed))) : []
  })
}

/** Those that hold back the most producers first. */
export function fragileReaders({ profiles }: FleetView, target: Release): FragileReader[] {
  const fragile = new Map<Reader, FragileReader>()
  for (const producer of profiles.filter(({ versions }) => !hasReached(versions.release, target))) {
    for (const { reader, release, fix } of producer.readers.flatMap((read) =>
      failing(read, producer.mayWrite(target)),
    )) {
      const entry = fragile.get(reader) ?? { reader, release, protectedBy: fix, producers: [] }
      if (fix && entry.protectedBy && hasReached(fix, entry.protectedBy)) entry.protectedBy = fix
      entry.producers.push(producer)
      fragile.set(reader, entry)
    }
  }
  return [...fragile.values()].sort(
    (a, b) => b.producers.length - a.producers.length || compareText(a.reader.name, b.reader.name),
  )
}
