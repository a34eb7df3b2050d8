import { cached, unique } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { parseConstraint, pinnedBy, satisfies } from '@/lib/terraform/constraint'
import type { ModulePackage, ModuleRepository, ModuleResolution, ModuleTag } from '@/lib/terraform/module/library'
import type { SourceParts } from '@/lib/terraform/module-source'
import { sortTags } from '@/lib/terraform/tags'
import { parseVersion } from '@/lib/terraform/version'
import type { RegistryPackages } from '../registry/packages'
import { causeOf } from '../system-errors'

export class RegistryModule implements ModuleRepository {
  readonly kind = 'registry'
  readonly tags: readonly ModuleTag[]
  readonly fingerprint: string
  private readonly downloads = new Map<string, Promise<void>>()
  private readonly packages = new Map<string, ModulePackage>()
  private readonly failures = new Map<string, string>()

  constructor(
    readonly id: string,
    versions: string[],
    readonly staleBecause: string | null,
    private readonly origin: RegistryPackages,
  ) {
    // Terraform, too, passes over what is not a version.
    const names = unique(versions).filter((version) => parseVersion(version))
    this.tags = sortTags(names.map((name) => ({ name, commit: null, date: null })))
    this.fingerprint = digest(this.tags.map(({ name }) => name).join('\n'))
  }

  open({ name }: ModuleTag): ModulePackage | null {
    return this.packages.get(name) ?? null
  }

  /** The newest version that the range admits. A pre-release is chosen only by its exact number. */
  select(range: string | null): ModuleTag | undefined {
    const isExact = range !== null && pinnedBy(range) !== null
    return this.tags.findLast(
      ({ name }) => (isExact || !parseVersion(name)?.prerelease) && (!range || satisfies(name, range)),
    )
  }

  /** Pending until the selected version is downloaded. */
  resolve({ ref: range }: SourceParts): ModuleResolution {
    const tag = this.select(range)
    if (!tag) return { kind: 'unavailable', reason: this.whyNone(range), repository: this }
    const found = this.open(tag)
    if (found) return { kind: 'found', repository: this, package: found, refKind: 'tag', tag: tag.name }
    const failure = this.failures.get(tag.name)
    if (!failure) return { kind: 'pending' }
    return { kind: 'unavailable', reason: `${this.id} ${tag.name} could not be downloaded: ${failure}` }
  }

  download({ name }: ModuleTag): Promise<void> {
    return cached(this.downloads, name, async () => {
      try {
        this.packages.set(name, await this.origin.download(name, this.staleBecause))
      } catch (error) {
        this.failures.set(name, causeOf(error))
      }
    })
  }

  whyNotDownloaded(version: string): string | null {
    const failure = this.failures.get(version)
    return failure ? `${version} could not be downloaded: ${failure}` : null
  }

  private whyNone(range: string | null): string {
    if (range && !parseConstraint(range)) return `"${range}" is not a version constraint`
    const lacks = range ? `no version that "${range}" admits` : 'no released version'
    return this.staleBecause
      ? `${this.id} could not be fetched (${this.staleBecause}), and its cached copy has ${lacks}`
      : `${this.id} has ${lacks}`
  }
}
