import { cached } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import type { Config, StateSource } from '@/lib/config/config'
import type { CodeReading } from '@/lib/fleet/readings'
import { type Bucket, openBucket } from '@/lib/sources/bucket'
import type { Database } from '@/lib/store/client'
import { loadCodeReading } from '@/lib/store/code-readings'
import { type Contents, loadContents, NO_CONTENTS } from '@/lib/store/contents'
import type { ScanOrder } from '@/lib/store/scans'
import { bucketStatus } from './read-bucket'
import { modulesStatus } from './read-modules'
import { repoStatus } from './read-repo'
import { Workbench } from './workbench'

export interface ScanSetting {
  db: Database
  config: Config
  cacheDirectory: string
  /** Lets the scan retire all of a source's stacks. It is for one scan, so no worker has it. */
  allowRetireAll?: boolean
}

export function orderFor({ states, repos, modules, policy }: Config): ScanOrder {
  return {
    sources: [
      ...states.map((source) => bucketStatus(source, null)),
      ...repos.map((source) => repoStatus(source, null, null)),
      ...(modules.repos.length > 0 ? [modulesStatus(null)] : []),
    ],
    policy,
  }
}

/** A task carries only a name, so that nothing in the database can make a worker read a new place. */
export function sourceNamed<Source extends { name: string }>(sources: Source[], name: string | null): Source {
  const source = sources.find((candidate) => candidate.name === name)
  if (!source) throw new UserError(`A worker has no source called ${name}. Give every worker the same sources.`)
  return source
}

/** What one process keeps between the tasks of one scan. */
export class ScanSession {
  readonly db: Database
  readonly config: Config
  readonly cacheDirectory: string
  readonly allowRetireAll: boolean
  private readonly buckets = new Map<StateSource, Promise<Bucket>>()
  private readonly readings = new Map<string, CodeReading>()
  private contents: Contents = NO_CONTENTS
  private bench: Promise<Workbench> | undefined

  constructor(
    private readonly setting: ScanSetting,
    readonly scanId: number,
  ) {
    this.db = setting.db
    this.config = setting.config
    this.cacheDirectory = setting.cacheDirectory
    this.allowRetireAll = setting.allowRetireAll ?? false
  }

  bucket(source: StateSource): Promise<Bucket> {
    return cached(this.buckets, source, () => openBucket(source))
  }

  workbench(): Promise<Workbench> {
    return (this.bench ??= Workbench.open(this.config, this.setting.cacheDirectory))
  }

  async storedContents(): Promise<Contents> {
    this.contents = await loadContents(this.db, this.contents)
    return this.contents
  }

  async storedReading(source: string): Promise<CodeReading> {
    return this.readings.get(source) ?? loadCodeReading(this.db, source, await this.storedContents())
  }

  /** Spares the last task from loading what this process has just stored. */
  remember(source: string, reading: CodeReading): void {
    this.readings.set(source, reading)
    this.contents = {
      outlines: new Map([...this.contents.outlines, ...reading.outlines]),
      forecasts: new Map([...this.contents.forecasts, ...reading.forecasts]),
    }
  }

  /** Lets go of the open buckets, repos and parsed modules. A later task would open them again. */
  async closeSources(): Promise<void> {
    const sources = [...this.buckets.values(), this.bench]
    this.buckets.clear()
    this.bench = undefined
    for (const opened of await Promise.allSettled(sources)) {
      if (opened.status === 'fulfilled') await opened.value?.close()
    }
  }
}
