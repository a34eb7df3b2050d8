import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { CreateBucketCommand, PutObjectCommand } from '@aws-sdk/client-s3'
import pMap from 'p-map'
import { parse, stringify } from 'yaml'
import { required } from '@/lib/common/collections'
import { makeRepo, type TestRepo } from '@/test/support/git'
import type { Seaweed } from '@/test/support/seaweed'
import { until } from '@/test/support/until'
import { TARGET } from './fleet/organisation'
import { PLAIN_BUCKET, PLAIN_REPO } from './fleet/plain-stacks'
import { UNIT_BUCKET, UNIT_REPO } from './fleet/units'
import type { LargeFleet } from './large-fleet'

export const BUCKETS = [UNIT_BUCKET, PLAIN_BUCKET]
const UPLOADS_AT_ONCE = 16

/** A fleet as a team really has it: its states on an S3 server, and its code in git. */
export class HostedFleet {
  readonly config: string
  readonly env: Record<string, string>

  private constructor(
    readonly fleet: LargeFleet,
    private readonly seaweed: Seaweed,
    private readonly unitRepo: TestRepo,
    plainRepo: TestRepo,
  ) {
    this.config = join(fleet.directory, 'hosted.yaml')
    const local = parse(readFileSync(fleet.config, 'utf8')) as object
    const sources = { repos: [unitRepo.url, plainRepo.url], states: BUCKETS.map((bucket) => `s3://${bucket}`) }
    writeFileSync(this.config, stringify({ ...local, ...sources }))
    this.env = {
      AWS_ENDPOINT_URL: seaweed.endpoint,
      AWS_REGION: 'us-east-1',
      AWS_ACCESS_KEY_ID: seaweed.accessKey,
      AWS_SECRET_ACCESS_KEY: seaweed.secretKey,
    }
  }

  static async upload(fleet: LargeFleet, seaweed: Seaweed): Promise<HostedFleet> {
    for (const Bucket of BUCKETS) {
      await seaweed.client.send(new CreateBucketCommand({ Bucket }))
      const folder = join(fleet.directory, 'buckets', Bucket)
      const files = readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map(({ parentPath, name }) => join(parentPath, name))
      const put = (file: string): Promise<unknown> =>
        seaweed.client.send(new PutObjectCommand({ Bucket, Key: relative(folder, file), Body: readFileSync(file) }))
      // SeaweedFS makes a bucket's volumes at its first write, and can fail those that come meanwhile.
      await until('a first write', () => put(required(files[0])).catch(() => null))
      await pMap(files, put, { concurrency: UPLOADS_AT_ONCE })
    }
    const repoOf = (name: string): TestRepo => makeRepo({}, join(fleet.directory, name))
    return new HostedFleet(fleet, seaweed, repoOf(UNIT_REPO), repoOf(PLAIN_REPO))
  }

  /** Takes one ready unit to the target, by a commit of its pin and an apply. */
  async upgradeOneUnit(): Promise<void> {
    const { verdicts, directory } = this.fleet
    const isReady = (name: string): boolean => verdicts.get(name) === 'ready' && name.endsWith('/vpc')
    const path = required([...verdicts.keys()].find(isReady), 'a ready unit')
    this.unitRepo.commit({ [`${path}/.terraform-version`]: `${TARGET}\n` })
    const Key = `${path}/terraform.tfstate`
    const state = JSON.parse(readFileSync(join(directory, 'buckets', UNIT_BUCKET, Key), 'utf8')) as { serial: number }
    const Body = JSON.stringify({ ...state, terraform_version: TARGET, serial: state.serial + 1 })
    await this.seaweed.client.send(new PutObjectCommand({ Bucket: UNIT_BUCKET, Key, Body }))
    verdicts.set(path, 'done')
  }
}
