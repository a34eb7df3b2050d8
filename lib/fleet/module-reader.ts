import { cached } from '@/lib/common/collections'
import { OutlineBuilder } from '@/lib/terraform/module/build-outline'
import type { FeatureUse } from '@/lib/terraform/module/features'
import type { ModuleLibrary } from '@/lib/terraform/module/library'
import { ModuleLoader, type ModuleNode } from '@/lib/terraform/module/tree'
import { refusedSensitiveValues } from '@/lib/terraform/module/uses/sensitivity'
import { Forecaster } from './code/forecast'
import { Downloads } from './downloads'

/** The caches that every repo and module of one scan shares. */
export class ModuleReader {
  readonly loader: ModuleLoader
  readonly outlines = new OutlineBuilder()
  readonly downloads = new Downloads()
  readonly forecaster: Forecaster
  private readonly sensitiveValues = new WeakMap<ModuleNode, FeatureUse[]>()

  constructor(readonly library: ModuleLibrary) {
    this.loader = new ModuleLoader(library)
    this.forecaster = new Forecaster(this.loader, this.downloads)
  }

  /** Many units share one root module. */
  refusedSensitiveValues(root: ModuleNode): FeatureUse[] {
    return cached(this.sensitiveValues, root, () => refusedSensitiveValues(root))
  }

  /** Call after a fetch, so that what waited for it is loaded again. */
  forgetPending(): void {
    this.loader.forgetPending()
    this.forecaster.forgetPending()
  }
}
