import type { StateSource } from '@/lib/config/config'
import { matchesAny } from '@/lib/config/globs'
import { LocalStore } from './objects/local-store'
import { ObjectReader } from './objects/reader'
import type { ListedObject, ObjectReading, ObjectStore } from './objects/store'
import type { Patience } from './s3/retry'

export type { ListedObject }

export interface Bucket {
  /** The complete listing, or a UserError. */
  list(): Promise<ListedObject[]>
  /** Never rejects, and may be called for all objects at once. */
  read(object: ListedObject): Promise<ObjectReading>
  close(): void
}

export async function openBucket(source: StateSource, patience: Partial<Patience> = {}): Promise<Bucket> {
  const store = await openStore(source, patience)
  const reader = new ObjectReader(store, source.concurrency)
  const { prefix, include, exclude } = source
  const isWanted = ({ key }: ListedObject): boolean =>
    key.startsWith(prefix) &&
    !/(\/|_\$folder\$)$/.test(key) &&
    (include.length === 0 || matchesAny(include, key)) &&
    !matchesAny(exclude, key)
  return {
    list: async () => (await store.list()).filter(isWanted),
    read: (object) => reader.read(object),
    close: () => store.close(),
  }
}

async function openStore(source: StateSource, patience: Partial<Patience>): Promise<ObjectStore> {
  if (source.directory !== null) return new LocalStore(source.directory)
  // The SDK takes longer to load than a small fleet takes to check.
  const { S3Store } = await import('./s3/store')
  return new S3Store(source, patience)
}
