import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { UserError } from '@/lib/common/errors'
import { type Bucket, openBucket } from '@/lib/sources/bucket'
import { MAX_STATE_BYTES } from '@/lib/terraform/state/read-state'
import { type Fault, type S3Stub, startS3Stub } from '../support/s3-stub'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { bucketContract, outcomeOf, outcomes, stateText } from './bucket-contract'
import { stateSource, useEnvironment } from './settings'

const DENIED = { status: 403, code: 'AccessDenied' }
const SLOW_DOWN = { status: 503, code: 'SlowDown' }
const ROLE = 'arn:aws:iam::111111111111:role/reader'

let stub: S3Stub
beforeEach(async () => {
  stub = await startS3Stub()
  useEnvironment(stub.env)
})
afterEach(async () => {
  vi.unstubAllEnvs()
  await stub.stop()
})

async function open(settings = {}, patience = {}): Promise<Bucket> {
  const bucket = await openBucket(stateSource({ source: 's3://states', ...settings }), {
    backoffMs: 1,
    attempts: 3,
    ...patience,
  })
  onTestFinished(() => bucket.close())
  return bucket
}

function putStates(count: number): void {
  for (let index = 0; index < count; index++) stub.put(`${String(index).padStart(3, '0')}.tfstate`, stateText())
}

async function listingError(settings = {}, patience = {}): Promise<string> {
  const error = await (await open(settings, patience)).list().catch((thrown) => thrown)
  expect(error).toBeInstanceOf(UserError)
  return error.message
}

const gets = () => stub.requests.filter(({ kind }) => kind === 'get')

describe('the contract', () => {
  bucketContract(async () => ({
    entry: { source: 's3://states' },
    put: stub.put,
    remove: (key) => stub.objects.delete(key),
  }))
})

describe('listing', () => {
  it('reads every page under the prefix, without folder markers', async () => {
    stub.pageSize = 2
    for (const key of ['dev/a', 'prod/', 'prod/a', 'prod/b', 'prod/c/', 'prod/c/d', 'prod/e_$folder$'])
      stub.put(key, '')
    const listed = await (await open({ source: 's3://states/prod/' })).list()
    expect(listed.map(({ key }) => key)).toEqual(['prod/a', 'prod/b', 'prod/c/d'])
  })

  it.each<[string, Fault, string]>([
    ['fails', { status: 500, code: 'InternalError' }, 'answered 500 (InternalError)'],
    ['is cut', 'cut', 'cut the connection'],
    ['stalls', 'stall', 'sent nothing for 0.5 s'],
    ['is a web page', { body: '<html><body>Sign in</body></html>' }, 'Check the endpoint'],
    ['is empty', { body: '' }, 'Check the endpoint'],
    ['leads nowhere', { body: '<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>' }, 'next page'],
  ])('gives no listing when the second page %s', async (_, fault, cause) => {
    putStates(3)
    stub.pageSize = 2
    stub.fault = ({ page }) => page === 2 && fault
    expect(await listingError({}, fault === 'stall' ? { silenceMs: 500, attempts: 1 } : {})).toContain(cause)
  })

  it('asks again for a page that was refused with SlowDown', async () => {
    putStates(3)
    stub.pageSize = 2
    stub.fault = () => stub.requests.length === 2 && SLOW_DOWN
    expect(await (await open()).list()).toHaveLength(3)
  })

  it.each<[Fault, object, string]>([
    [{ status: 404, code: 'NoSuchBucket' }, {}, 'Cannot list s3://states: there is no such bucket.'],
    [DENIED, {}, 'need s3:ListBucket on arn:aws:s3:::states'],
    [DENIED, { expected_owner: '111111111111' }, 'does not belong to account 111111111111'],
    [{ status: 400, code: 'ExpiredToken' }, {}, 'credentials have expired'],
    [{ status: 403, code: 'InvalidAccessKeyId' }, {}, 'credentials were rejected'],
    [
      { status: 301, code: 'PermanentRedirect', headers: { 'x-amz-bucket-region': 'eu-west-1' } },
      { region: 'us-east-2' },
      'the bucket is in eu-west-1, not in us-east-2. Set "region: eu-west-1"',
    ],
  ])('explains %j', async (fault, settings, words) => {
    stub.fault = () => fault
    expect(await listingError(settings)).toContain(words)
    expect(stub.requests).toHaveLength(1)
  })

  it('explains an endpoint that is down', async () => {
    await stub.stop()
    expect(await listingError()).toContain(`${stub.endpoint} cannot be reached (the connection was refused)`)
  })
})

describe('settings', () => {
  it('finds the region when none is set', async () => {
    vi.stubEnv('AWS_REGION', undefined)
    putStates(1)
    const moved = { status: 301, code: 'PermanentRedirect', headers: { 'x-amz-bucket-region': 'eu-west-1' } }
    stub.fault = ({ headers }) => !headers.authorization?.includes('/eu-west-1/') && moved
    expect(await outcomes(await open())).toEqual({ '000.tfstate': 'serial 1' })
    expect(stub.requests).toHaveLength(3)
  })

  it("prefers the source's endpoint, and states the expected owner in every request", async () => {
    const other = await startS3Stub({ 'a.tfstate': stateText() })
    onTestFinished(other.stop)
    await outcomes(await open({ endpoint: other.endpoint, expected_owner: '111111111111' }))
    expect(other.requests.map(({ headers }) => headers['x-amz-expected-bucket-owner'])).toEqual([
      '111111111111',
      '111111111111',
    ])
    expect(stub.requests).toEqual([])
  })

  it("prefers the source's profile to keys in the environment", async () => {
    const credentials = '[audit]\naws_access_key_id = audit-key\naws_secret_access_key = audit-secret\n'
    vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', join(writeFiles(temporaryDirectory(), { credentials }), 'credentials'))
    await (await open({ profile: 'audit' })).list()
    expect(stub.requests[0]?.headers.authorization).toContain('Credential=audit-key/')
    expect(await listingError({ profile: 'typo' })).toContain('the AWS profile "typo" gave no credentials')
  })

  it('explains missing credentials', async () => {
    useEnvironment({ AWS_ENDPOINT_URL: stub.endpoint })
    expect(await listingError()).toContain('no AWS credentials were found')
  })

  it.each([
    [3_600_000, false],
    [60_000, true],
  ])('assumes a role that lasts %i ms, and renews it: %s', async (lifetime, renews) => {
    stub.roleLifetimeMs = lifetime
    const bucket = await open({ role_arn: ROLE, external_id: 'partner' })
    await bucket.list()
    await bucket.list()
    expect(Object.fromEntries(stub.requests[0]!.parameters)).toMatchObject({ RoleArn: ROLE, ExternalId: 'partner' })
    const keys = stub.requests
      .filter(({ kind }) => kind === 'list')
      .map(({ headers }) => /role-key-\d+/.exec(headers.authorization!)![0])
    expect(keys[0] !== keys[1]).toBe(renews)
  })

  it('tells a refused role from a refused bucket', async () => {
    stub.fault = ({ kind }) => kind === 'assume-role' && DENIED
    expect(await listingError({ role_arn: ROLE })).toContain(`the role ${ROLE} could not be assumed (AccessDenied)`)
  })
})

describe('reading', () => {
  it('takes one request for a small object, and only the start of a large unrelated one', async () => {
    stub.put('large.log', 'x'.repeat(600_000))
    stub.put('large.tfstate', stateText(1, 600_000))
    stub.put('small', stateText())
    stub.put('too-large.tfstate', '', { size: MAX_STATE_BYTES + 1 })
    expect((await outcomes(await open()))['too-large.tfstate']).toBe('too-large')
    const requests = gets().map(({ key, headers }) => `${key} ${headers.range ?? 'whole'}`)
    expect(requests.sort()).toEqual(['large.log bytes=0-4095', 'large.tfstate whole', 'small whole'])
  })

  it.each<[Fault, string, string]>([
    [DENIED, 'forbidden', 's3:GetObject'],
    [
      {
        ...DENIED,
        message: 'User is not authorized to perform: kms:Decrypt on resource: arn:aws:kms:eu-west-1:1:key/k1 because',
      },
      'forbidden',
      'need kms:Decrypt on arn:aws:kms:eu-west-1:1:key/k1,',
    ],
    [{ status: 400, code: 'KMS.DisabledException' }, 'forbidden', 'KMS key cannot be used'],
    [{ status: 403, code: 'InvalidObjectState' }, 'archived', 'Restore it'],
    [{ status: 400, code: 'ExpiredToken' }, 'failed', 'credentials have expired'],
    [{ status: 404, code: 'NoSuchBucket' }, 'failed', 'NoSuchBucket'],
    [SLOW_DOWN, 'failed', 'Lower "concurrency"'],
    ['cut', 'failed', 'cut the connection'],
    ['stall', 'failed', 'sent nothing'],
    ['hang', 'failed', 'sent nothing'],
  ])('lets %j cost only its own object', async (fault, reason, words) => {
    putStates(2)
    stub.fault = ({ key }) => key === '000.tfstate' && fault
    const bucket = await open({}, fault === 'stall' || fault === 'hang' ? { silenceMs: 500, attempts: 2 } : {})
    const [bad, good] = await Promise.all((await bucket.list()).map(bucket.read))
    expect(bad).toMatchObject({ reading: { kind: 'unreadable', reason, detail: expect.stringContaining(words) } })
    expect(outcomeOf(good!)).toBe('serial 1')
  })

  it.each<Fault>([SLOW_DOWN, 'cut', 'stall'])('recovers from %j', async (fault) => {
    putStates(1)
    stub.fault = ({ kind }) => kind === 'get' && gets().length === 1 && fault
    expect(await outcomes(await open({}, { silenceMs: 500 }))).toEqual({ '000.tfstate': 'serial 1' })
  })

  it('reads an archived object that was restored', async () => {
    stub.put('a.tfstate', stateText(), { storageClass: 'GLACIER' })
    expect(await outcomes(await open())).toEqual({ 'a.tfstate': 'serial 1' })
  })

  it.each<[Fault, string]>([
    [DENIED, 'forbidden'],
    ['ignore-range', 'not-state'],
    ['cut', 'failed'],
  ])('has sockets left after 60 bodies in a row end in %j', async (fault, outcome) => {
    const body = Buffer.alloc(1_000_000, 'x')
    for (let index = 0; index < 60; index++) stub.put(`log-${index}`, '', { body })
    stub.put('z.tfstate', stateText())
    stub.fault = ({ key }) => key.startsWith('log-') && fault
    const all = Object.values(await outcomes(await open({ concurrency: 2 }, { attempts: 1 })))
    expect(all).toEqual([...Array(60).fill(outcome), 'serial 1'])
    await expect.poll(stub.openSockets, { timeout: 10_000 }).toBeLessThanOrEqual(3)
  })

  it('keeps to its concurrency', async () => {
    putStates(20)
    let [active, most] = [0, 0]
    stub.fault = async () => {
      most = Math.max(most, ++active)
      await sleep(20)
      return void active--
    }
    await outcomes(await open({ concurrency: 3 }))
    expect([2, 3]).toContain(most)
  })

  it('stops asking a server that no longer answers', async () => {
    putStates(200)
    const bucket = await open({}, { silenceMs: 500, attempts: 1 })
    stub.fault = ({ kind }) => kind === 'get' && 'hang'
    expect(new Set(Object.values(await outcomes(bucket)))).toEqual(new Set(['failed']))
    expect(gets().length).toBeLessThan(100)
  })
})
