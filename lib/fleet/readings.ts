import type { Outline } from '@/lib/terraform/module/outline'
import type { FolderReading } from './code/reading'
import type { Probe } from './code/trace'
import type { Forecast, ModuleRepo } from './model'

/** A folder's reading, with what it takes to tell whether the reading still holds. */
export interface CachedFolder {
  reading: FolderReading
  probes: Probe[]
  digest: string
}

export interface CachedModuleRepo {
  repo: ModuleRepo
  digest: string
}

/** All that reading one live repo, or the configured module repos, gives. The next scan starts from it. */
export interface CodeReading {
  folders: CachedFolder[]
  moduleRepos: CachedModuleRepo[]
  outlines: ReadonlyMap<string, Outline>
  forecasts: ReadonlyMap<string, Forecast>
}

export const NO_CODE_READING: CodeReading = { folders: [], moduleRepos: [], outlines: new Map(), forecasts: new Map() }

/** What a reading starts from. */
export interface EarlierReadings {
  /** Saves work where its digests still hold, and changes no result. */
  reusable: CodeReading
  /** The last scan's. It stands in for a module repo that cannot be read, and shows that a tag has moved. */
  history: CodeReading
}

export function afterScan(reading: CodeReading): EarlierReadings {
  return { reusable: reading, history: reading }
}

export function fromCache(reading: CodeReading): EarlierReadings {
  return { reusable: reading, history: NO_CODE_READING }
}
