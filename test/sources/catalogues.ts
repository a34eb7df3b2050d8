import { expect, onTestFinished } from 'vitest'
import { GitCache } from '@/lib/sources/git/cache'
import { type CatalogueOptions, ModuleCatalogue } from '@/lib/sources/modules/catalogue'
import { childPath } from '@/lib/terraform/file-tree'
import type { ModuleResolution } from '@/lib/terraform/module/library'
import { parseModuleSource, type RemoteSource } from '@/lib/terraform/module-source'
import { temporaryDirectory } from '../support/temporary'
import { configOf } from './settings'

export function catalogueOf(modules: object, options: Partial<CatalogueOptions> = {}): ModuleCatalogue {
  const { cacheDirectory = temporaryDirectory() } = options
  const defaults = {
    liveHosts: [],
    cache: new GitCache(`${cacheDirectory}/git`),
    cacheDirectory,
    env: { NODE_ENV: 'test' as const },
  }
  const catalogue = new ModuleCatalogue({ settings: configOf({ modules }).modules, ...defaults, ...options })
  onTestFinished(() => catalogue.close())
  return catalogue
}

/** Resolves as a scan does. One round of fetching must settle it. */
export async function settle(catalogue: ModuleCatalogue, written: string, version?: string): Promise<ModuleResolution> {
  const source = parseModuleSource(written, version) as RemoteSource
  catalogue.resolve(source)
  await catalogue.fetchPending()
  const resolution = catalogue.resolve(source)
  expect(await catalogue.fetchPending()).toBe(false)
  return resolution
}

/** The text of the package's main.tf, or else the reason. */
export function textOf(resolution: ModuleResolution): string | undefined {
  if (resolution.kind !== 'found') return resolution.kind === 'pending' ? 'pending' : resolution.reason
  return resolution.package.tree.read(childPath(resolution.package.root, 'main.tf')).text
}
