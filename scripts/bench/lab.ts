import { join } from 'node:path'
import { cached } from '@/lib/common/collections'
import { type Postgres, startPostgres } from '@/test/support/postgres'
import { type Seaweed, startSeaweed } from '@/test/support/seaweed'
import { temporaryDirectory } from '@/test/support/temporary'
import type { Figure } from './figures'
import { HostedFleet } from './hosted-fleet'
import { type LargeFleet, writeLargeFleet } from './large-fleet'

export type Row = (lab: Lab) => AsyncGenerator<Figure>

/** The size that tfleet is designed for. */
export const USUAL_STACKS = 5000
const SEED = 1

/** The fleets and servers that the rows share. Each is made when it is first needed. */
export class Lab {
  private readonly fleets = new Map<string, LargeFleet>()
  private startedPostgres: Promise<Postgres> | undefined
  private startedSeaweed: Promise<Seaweed> | undefined
  private hosted: Promise<HostedFleet> | undefined

  /** It must be left as it is. */
  fleet(stacks: number, unitShare?: number): LargeFleet {
    return cached(this.fleets, `${stacks} ${unitShare}`, () =>
      writeLargeFleet(temporaryDirectory(), { stacks, unitShare, seed: SEED }),
    )
  }

  hostedFleet(): Promise<HostedFleet> {
    return (this.hosted ??= (this.startedSeaweed ??= startSeaweed()).then((seaweed) =>
      HostedFleet.upload(writeLargeFleet(temporaryDirectory(), { stacks: USUAL_STACKS, seed: SEED }), seaweed),
    ))
  }

  /** An empty database and an empty cache. */
  async installation(): Promise<Installation> {
    const postgres = await (this.startedPostgres ??= startPostgres())
    return {
      args: ['--data-dir', join(temporaryDirectory(), 'data')],
      env: { DATABASE_URL: await postgres.createDatabase() },
    }
  }

  async close(): Promise<void> {
    for (const started of await Promise.allSettled([this.startedPostgres, this.startedSeaweed]))
      if (started.status === 'fulfilled') await started.value?.stop()
  }
}

export interface Installation {
  args: string[]
  env: { DATABASE_URL: string }
}
