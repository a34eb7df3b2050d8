import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { GetObjectAclCommand, HeadObjectCommand, S3Client } from '@aws-sdk/client-s3'
import getPort from 'get-port'
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest'
import { useEnvironment } from '../../sources/settings'
import { scanConfig } from '../../support/fleet'
import { temporaryDirectory, writeFiles } from '../../support/temporary'
import { type RealTerraform, realTerraform, type S3Server, succeeds } from '../../support/terraform'
import { toolPath } from '../../support/tools'
import { until } from '../../support/until'
import { createVersionedBucket, readObject } from './buckets'
import { notedVersion, printedStep } from './printed-steps'
import { backendBlock, connection, MAIN, pinOf } from './team-repo'

// SeaweedFS has no DynamoDB, KMS or STS, so these cases run on Moto, which imitates them.

const KMS_KEY = 'arn:aws:kms:us-east-1:123456789012:key/11111111-2222-4333-8444-555555555555'

let server: S3Server
let client: S3Client
let terraform: RealTerraform
let stop: () => void
beforeAll(async () => {
  const port = await getPort({ host: '127.0.0.1' })
  const moto = spawn(toolPath('moto', 'moto_server'), ['-H', '127.0.0.1', '-p', String(port)], { stdio: 'ignore' })
  stop = () => moto.kill('SIGKILL')
  server = { endpoint: `http://127.0.0.1:${port}`, accessKey: 'testkey', secretKey: 'testsecret' }
  const credentials = { accessKeyId: server.accessKey, secretAccessKey: server.secretKey }
  client = new S3Client({ endpoint: server.endpoint, region: 'us-east-1', forcePathStyle: true, credentials })
  terraform = realTerraform(server)
  await until('Moto', () => fetch(server.endpoint).catch(() => null))
})
afterAll(() => stop?.())
afterEach(() => vi.unstubAllEnvs())

/** Applies `app` with Terraform, switches it to OpenTofu by the printed commands, and restores its state by them. */
async function switchAndRollBack(bucket: string, main: string, firstApply: string[], settings = {}) {
  useEnvironment({ AWS_ACCESS_KEY_ID: server.accessKey, AWS_SECRET_ACCESS_KEY: server.secretKey })
  await createVersionedBucket(client, bucket)
  const states = [{ source: `s3://${bucket}`, endpoint: server.endpoint }]
  const root = writeFiles(temporaryDirectory(), {
    'tfleet.yaml': JSON.stringify({ repos: [{ source: 'live', ...settings }], states }),
  })
  const repo = join(root, 'live')
  const folder = writeFiles(join(repo, 'app'), { 'main.tf': main, ...pinOf('1.9.8') })
  await succeeds(terraform.shell(folder, ...firstApply))
  const assessment = (await scanConfig(join(root, 'tfleet.yaml'))).assess('tofu-1.9.1')
  const { after, rollback, location } = printedStep(assessment, 'app')
  const state = await readObject(client, location)

  writeFiles(folder, pinOf('tofu-1.9.1'))
  const output = await succeeds(terraform.paste(repo, `${after[0]} &&\n${after.at(-1)}`))
  expect(await readObject(client, location)).toContain('registry.opentofu.org')
  writeFiles(folder, { ...pinOf('1.9.8'), '.terraform.lock.hcl': null })
  // The second block plans, which a digest left in the lock table would prevent.
  for (const block of rollback) await succeeds(terraform.paste(repo, block, notedVersion(output)))
  expect(await readObject(client, location)).toBe(state)
  return { folder, object: { Bucket: bucket, Key: location.key } }
}

it('rolls back with the KMS key and the ACL, and clears the digest in the lock table', async () => {
  const table = '--table-name locks --billing-mode PAY_PER_REQUEST --key-schema AttributeName=LockID,KeyType=HASH'
  const create = `aws dynamodb create-table ${table} --attribute-definitions AttributeName=LockID,AttributeType=S`
  await succeeds(terraform.paste(temporaryDirectory(), create))
  const settings = `bucket = "locked"\nkey = "app.tfstate"\n${connection(server, '1.9.8')}
    encrypt = true\nkms_key_id = "${KMS_KEY}"\nacl = "authenticated-read"\ndynamodb_table = "locks"`

  const { object } = await switchAndRollBack('locked', MAIN + backendBlock(settings), [
    'terraform init',
    'terraform apply',
  ])

  expect(await client.send(new HeadObjectCommand(object))).toMatchObject({ SSEKMSKeyId: KMS_KEY })
  expect(JSON.stringify((await client.send(new GetObjectAclCommand(object))).Grants)).toContain('AuthenticatedUsers')
})

it('runs a stack whose backend block only CI adds, and keeps the encryption that its state had', async () => {
  const firstApply = [
    `printf '${backendBlock('bucket = "bare"\nkey = "app.tfstate"\nencrypt = true')}' >ci.tf`,
    'terraform init; terraform apply; rm -r ci.tf .terraform',
  ]
  const settings = { backend: { bucket: 'bare', key: '{path}.tfstate' } }

  const { folder, object } = await switchAndRollBack('bare', MAIN, firstApply, settings)

  expect(await client.send(new HeadObjectCommand(object))).toMatchObject({ ServerSideEncryption: 'AES256' })
  expect(await succeeds(terraform.shell(folder, 'ls'))).toBe('main.tf\n')
})
