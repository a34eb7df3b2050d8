import { expect, it, onTestFinished } from 'vitest'
import { type Bucket, openBucket } from '@/lib/sources/bucket'
import type { ObjectReading } from '@/lib/sources/objects/store'
import { stateSource } from './settings'

export function stateText(serial = 1, padding = 0): string {
  const outputs = { padding: { value: 'x'.repeat(padding), type: 'string' } }
  return JSON.stringify(
    { version: 4, terraform_version: '1.5.7', serial, lineage: 'a', outputs, resources: [] },
    null,
    2,
  )
}

export function outcomeOf(result: ObjectReading): string {
  if (result === 'gone') return result
  const { reading } = result
  if (reading.kind === 'state') return `serial ${reading.summary.serial}`
  return reading.kind === 'unreadable' ? reading.reason : reading.kind
}

export async function outcomes(bucket: Bucket): Promise<Record<string, string>> {
  const objects = await bucket.list()
  return Object.fromEntries(
    await Promise.all(objects.map(async (object) => [object.key, outcomeOf(await bucket.read(object))])),
  )
}

export interface BucketUnderTest {
  /** As in tfleet.yaml. */
  entry: object
  put(key: string, body: string): unknown
  remove(key: string): unknown
}

/** What holds for S3 and for a local copy alike. */
export function bucketContract(create: () => Promise<BucketUnderTest>): void {
  async function filled(objects: Record<string, string>, settings = {}) {
    const store = await create()
    for (const [key, body] of Object.entries(objects)) await store.put(key, body)
    const bucket = await openBucket(stateSource({ ...store.entry, ...settings }))
    onTestFinished(() => bucket.close())
    return { store, bucket }
  }

  it('tells objects apart by their content', async () => {
    const { bucket } = await filled({
      'app/terraform.tfstate': stateText(1),
      'env:/blue/no-suffix': stateText(2),
      'große Daten/a+b & c%20.tfstate': stateText(3),
      'large-no-suffix': stateText(4, 600_000),
      'large.log': 'x'.repeat(600_000),
      'notes.txt': 'hello',
      'empty.tfstate': '',
      'cut.tfstate': stateText().slice(0, 70),
    })
    expect(await outcomes(bucket)).toEqual({
      'app/terraform.tfstate': 'serial 1',
      'env:/blue/no-suffix': 'serial 2',
      'große Daten/a+b & c%20.tfstate': 'serial 3',
      'large-no-suffix': 'serial 4',
      'large.log': 'not-state',
      'notes.txt': 'not-state',
      'empty.tfstate': 'empty',
      'cut.tfstate': 'cut-off',
    })
  })

  it('lists an empty bucket', async () => {
    expect(await (await filled({})).bucket.list()).toEqual([])
  })

  it('applies include and exclude globs', async () => {
    const objects = { 'prod/a': '1', 'prod/old/b': '2', 'dev/c': '3' }
    const { bucket } = await filled(objects, { include: ['prod'], exclude: ['**/old'] })
    expect((await bucket.list()).map(({ key }) => key)).toEqual(['prod/a'])
  })

  it('reads an unchanged object with the ETag and time of the listing', async () => {
    const { bucket } = await filled({ 'a.tfstate': stateText() })
    const [listed] = await bucket.list()
    expect(listed).toMatchObject({ size: stateText().length, modifiedAt: expect.stringMatching(/^\d{4}-.*Z$/) })
    expect(await bucket.read(listed!)).toMatchObject({ etag: listed!.etag, modifiedAt: listed!.modifiedAt })
    expect(await bucket.list()).toEqual([listed])
  })

  it.each([10, 600_000])(
    'gives the new content and ETag of an object that grew by %i bytes after the listing',
    async (growth) => {
      const { store, bucket } = await filled({ 'a.tfstate': stateText(1) })
      const [before] = await bucket.list()
      await store.put('a.tfstate', stateText(2, growth))
      const [after] = await bucket.list()
      expect(after!.etag).not.toBe(before!.etag)
      expect(await bucket.read(before!)).toMatchObject({ etag: after!.etag, reading: { summary: { serial: 2 } } })
    },
  )

  it('says that an object deleted after the listing is gone', async () => {
    const { store, bucket } = await filled({ 'a.tfstate': stateText(), large: stateText(1, 600_000) })
    const listed = await bucket.list()
    for (const { key } of listed) await store.remove(key)
    expect(await Promise.all(listed.map(bucket.read))).toEqual(['gone', 'gone'])
  })
}
