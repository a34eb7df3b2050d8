import { cached, groupBy } from '@/lib/common/collections'
import type { Freshness } from '@/lib/fleet/code/freshness'
import { isModuleProbe, type Probe, splitProbe } from '@/lib/fleet/code/trace'
import type { CachedFolder } from '@/lib/fleet/readings'
import type { RemoteSource } from '@/lib/terraform/module-source'

/**
 * A folder's digest has one part for the live repo and one for each module repo. So a folder in which nothing else has
 * changed can keep its reading while one of its module repos cannot be read.
 */
export class FolderDigests {
  private readonly repos = new Map<Probe, string | null>()

  constructor(readonly freshness: Freshness) {}

  of(probes: readonly Probe[]): string {
    return this.partsOf(probes)
      .map(({ digest }) => digest)
      .join(' ')
  }

  /** @param unreadable the ids of the module repos whose part is not compared */
  holds({ probes, digest }: CachedFolder, unreadable: ReadonlySet<string>): boolean {
    const stored = digest.split(' ')
    return this.partsOf(probes).every(
      ({ repo, digest }, index) => digest === stored[index] || (repo !== null && unreadable.has(repo)),
    )
  }

  private partsOf(probes: readonly Probe[]): { repo: string | null; digest: string }[] {
    const byRepo = new Map<string | null, Probe[]>([[null, []], ...groupBy(probes, (probe) => this.repoOf(probe))])
    return [...byRepo].map(([repo, own]) => ({ repo, digest: this.freshness.digestOf(own) }))
  }

  private repoOf(probe: Probe): string | null {
    if (!isModuleProbe(probe)) return null
    return cached(this.repos, probe, () => (JSON.parse(splitProbe(probe)[1]) as RemoteSource).repo)
  }
}
