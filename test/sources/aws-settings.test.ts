import { join } from 'node:path'
import { afterEach, expect, it, onTestFinished, vi } from 'vitest'
import { openBucket } from '@/lib/sources/bucket'
import { listStates } from '@/lib/scan/read-bucket'
import { serve } from '../support/registry-server'
import { startS3Stub } from '../support/s3-stub'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { stateSource, useEnvironment } from './settings'

afterEach(() => vi.unstubAllEnvs())

/** The key and the region with which each request is signed. */
async function signatures(env: object, profiles: (endpoint: string) => string = () => '', source = {}) {
  const stub = await startS3Stub()
  onTestFinished(stub.stop)
  const AWS_CONFIG_FILE = join(writeFiles(temporaryDirectory(), { config: profiles(stub.url) }), 'config')
  useEnvironment({ ...stub.env, AWS_REGION: undefined, AWS_CONFIG_FILE, ...env })
  const bucket = await openBucket(stateSource({ source: 's3://states', ...source }))
  onTestFinished(() => bucket.close())
  await listStates(bucket)
  return stub.requests.map(({ headers }) =>
    /Credential=([^/]+)\/\d+\/([^/]+)/.exec(headers.authorization!)!.slice(1).join(' '),
  )
}

it.each([
  [{ AWS_DEFAULT_REGION: 'us-gov-west-1' }, {}, 'us-gov-west-1'],
  [{ AWS_DEFAULT_REGION: 'us-gov-west-1', AWS_REGION: 'eu-west-1' }, {}, 'eu-west-1'],
  [{ AWS_DEFAULT_REGION: 'us-gov-west-1' }, { region: 'eu-west-2' }, 'eu-west-2'],
  [{}, {}, 'cn-north-1'],
])('chooses the region as the AWS CLI does: %o %o', async (env, source, region) => {
  expect(await signatures(env, () => '[default]\nregion = cn-north-1', source)).toEqual([`stub-key ${region}`])
})

it('signs for STS in that region too', async () => {
  const role = { role_arn: 'arn:aws-us-gov:iam::123456789012:role/reader' }
  const regions = (await signatures({ AWS_DEFAULT_REGION: 'us-gov-west-1' }, undefined, role)).map(
    (each) => each.split(' ')[1],
  )
  expect(regions).toEqual(['us-gov-west-1', 'us-gov-west-1'])
})

it.each([
  (url: string) => `endpoint_url = ${url}`,
  (url: string) => `services = own\n[services own]\ns3 =\n  endpoint_url = ${url}`,
])('follows AWS_DEFAULT_PROFILE, and its endpoint (%#)', async (endpoint) => {
  const env = { AWS_DEFAULT_PROFILE: 'gov', AWS_ACCESS_KEY_ID: undefined, AWS_ENDPOINT_URL: undefined }
  const profile = (url: string) =>
    `[profile gov]\naws_access_key_id = own\naws_secret_access_key = b\nregion = us-gov-east-1\n${endpoint(url)}`
  // Should the endpoint be missed, the request ends at the stub as a proxy's, and does not leave this machine.
  const guard = await startS3Stub()
  onTestFinished(guard.stop)
  expect(await signatures({ ...env, no_proxy: '127.0.0.1', https_proxy: guard.url }, profile)).toEqual([
    'own us-gov-east-1',
  ])
})

it('takes keys from the environment before AWS_PROFILE, but not before a source’s profile', async () => {
  const profile = () => '[profile own]\naws_access_key_id = own\naws_secret_access_key = b\nregion = eu-west-1'
  expect(await signatures({ AWS_PROFILE: 'own' }, profile)).toEqual(['stub-key eu-west-1'])
  expect(await signatures({}, profile, { profile: 'own' })).toEqual(['own eu-west-1'])
})

it.each([
  ['', 's3.localhost/states/'],
  ['s3 =\n  addressing_style = virtual', 'states.s3.localhost/'],
])('puts the bucket where the profile’s %j says', async (setting, expected) => {
  const asked: string[] = []
  const proxy = await serve((request, response) => {
    const { host, pathname } = new URL(request.url!)
    asked.push(host + pathname)
    response.end('<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>')
  })
  onTestFinished(proxy.stop)
  const env = { AWS_ENDPOINT_URL: 'http://s3.localhost', http_proxy: proxy.url, no_proxy: '' }
  await signatures(env, () => `[default]\n${setting}`)
  expect(asked).toEqual([expected])
})

it('reads a profile whose names are in capitals', async () => {
  const profile = () => '[default]\r\nAWS_ACCESS_KEY_ID=own\r\nAWS_SECRET_ACCESS_KEY=b\r\nRegion = eu-west-1\r\n'
  expect(await signatures({ AWS_ACCESS_KEY_ID: undefined }, profile)).toEqual(['own eu-west-1'])
})
