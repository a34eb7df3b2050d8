import { CreateBucketCommand, DeleteObjectCommand, PutObjectCommand } from '@aws-sdk/client-s3'
import pMap from 'p-map'
import { afterAll, afterEach, beforeAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest'
import { openBucket } from '@/lib/sources/bucket'
import { bucketContract, outcomes, stateText } from '../sources/bucket-contract'
import { stateSource, useEnvironment } from '../sources/settings'
import { type Seaweed, startSeaweed } from '../support/seaweed'

let seaweed: Seaweed
let buckets = 0
beforeAll(async () => {
  seaweed = await startSeaweed()
})
afterAll(() => seaweed?.stop())
beforeEach(() => useEnvironment({ AWS_ACCESS_KEY_ID: seaweed.accessKey, AWS_SECRET_ACCESS_KEY: seaweed.secretKey }))
afterEach(() => vi.unstubAllEnvs())

async function createBucket() {
  const { client, endpoint } = seaweed
  const Bucket = `states-${++buckets}`
  await client.send(new CreateBucketCommand({ Bucket }))
  return {
    entry: { source: `s3://${Bucket}`, endpoint },
    put: (Key: string, Body: string) => client.send(new PutObjectCommand({ Bucket, Key, Body })),
    remove: (Key: string) => client.send(new DeleteObjectCommand({ Bucket, Key })),
  }
}

async function open(source: string) {
  const bucket = await openBucket(stateSource({ source, endpoint: seaweed.endpoint }))
  onTestFinished(() => bucket.close())
  return bucket
}

bucketContract(createBucket)

it('reads more than one page of states under a prefix', async () => {
  const { entry, put } = await createBucket()
  const keys = Array.from({ length: 1100 }, (_, index) => `prod/${index}.tfstate`)
  await pMap([...keys, 'dev/other.tfstate'], (key, index) => put(key, stateText(index)), { concurrency: 16 })
  const expected = Object.fromEntries(keys.map((key, index) => [key, `serial ${index}`]))
  expect(await outcomes(await open(`${entry.source}/prod/`))).toEqual(expected)
})

it('names a bucket that does not exist', async () => {
  await expect((await open('s3://missing')).list()).rejects.toThrow(
    'Cannot list s3://missing: there is no such bucket.',
  )
})

it('explains a wrong secret', async () => {
  const { entry } = await createBucket()
  vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'wrong')
  await expect((await open(entry.source)).list()).rejects.toThrow('the AWS credentials were rejected')
})
