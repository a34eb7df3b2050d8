import { OutlineBuilder } from '@/lib/terraform/module/build-outline'
import type { ModuleLibrary } from '@/lib/terraform/module/library'
import { ModuleLoader } from '@/lib/terraform/module/tree'
import { Forecaster } from './code/forecast'
import { Downloads } from './downloads'

/** The caches that every repo and module of one scan shares. */
export class ModuleReader {
  readonly loader: ModuleLoader
  readonly outlines = new OutlineBuilder()
  readonly downloads = new Downloads()
  readonly forecaster: Forecaster

  constructor(readonly library: ModuleLibrary) {
    this.loader = new ModuleLoader(library)
    this.forecaster = new Forecaster(this.loader, this.downloads)
  }

  /** Call after a fetch, so that what waited for it is loaded again. */
  forgetPending(): void {
    this.loader.forgetPending()
    this.forecaster.forgetPending()
  }
}
