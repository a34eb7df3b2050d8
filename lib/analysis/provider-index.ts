import { append, cached, unique } from '@/lib/common/collections'
import type { ModuleInStack } from '@/lib/fleet/code-view'
import type { Fleet, ProviderFacts } from '@/lib/fleet/model'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import { majorOf } from '@/lib/terraform/provider/address'
import { isPrerelease } from '@/lib/terraform/provider/constraint'
import { type GuideUse, guideUsesOf } from '@/lib/terraform/provider/guide-uses'
import { moduleUsesOf } from '@/lib/terraform/provider/module-uses'
import { ProviderSchema } from '@/lib/terraform/provider/schema'
import type { SchemaFault } from '@/lib/terraform/provider/schema-faults'
import { SHIPPED_SCHEMAS } from '@/lib/terraform/provider/shipped'
import { compareVersions, seriesOf } from '@/lib/terraform/version'
import { providerUsesOf } from './provider-use'
import { type JudgedFault, judgeFaults, namesAddedInMajor, type SchemaChoice } from './schema-check'
import type { StackFacts } from './stack-facts'

/** What one version of one provider makes of one module's own files. */
export interface ModuleCheck {
  /** Empty without a schema. */
  faults: JudgedFault[]
  addedInMajor: SchemaFault[]
  guideUses: GuideUse[]
}

const NOTHING_FOUND: ModuleCheck = { faults: [], addedInMajor: [], guideUses: [] }

/** All that is known of providers' versions and schemas. Answers are shared between the stacks that share code. */
export class ProviderIndex {
  private readonly scanned: ReadonlyMap<string, ProviderFacts>
  private readonly schemas = new Map<string, ProviderSchema[]>()
  private readonly choices = new Map<string, SchemaChoice | null>()
  private readonly checks = new Map<OutlineTree, Map<OutlineTree | null, Map<string, ModuleCheck>>>()
  private lockedVersions: Map<string, string[]> | undefined

  constructor(
    { providers = [] }: Pick<Fleet, 'providers'>,
    private readonly stacks: readonly StackFacts[],
  ) {
    this.scanned = new Map(providers.map((facts) => [facts.source, facts]))
  }

  /** From the registry, the schemas and the fleet's lock files, oldest first, and without pre-releases. */
  versionsOf(source: string): string[] {
    const known = [...(this.scanned.get(source)?.releases ?? []), ...this.schemasOf(source)].map(
      ({ version }) => version,
    )
    return unique([...known, ...(this.locked().get(source) ?? [])])
      .filter((version) => !isPrerelease(version))
      .sort(compareVersions)
  }

  /** Whether the registry, when it last answered, had nothing as new as this version. */
  isUnreleased(source: string, version: string): boolean {
    const releases = this.scanned.get(source)?.releases ?? []
    return releases.length > 0 && releases.every((release) => compareVersions(release.version, version) < 0)
  }

  /** The lowest major version of the plugin protocol that this version is known to speak. */
  protocolOf(source: string, version: string): number | null {
    const releases = this.scanned.get(source)?.releases ?? []
    const release = releases.find(
      (each) => compareVersions(each.version, version) >= 0 && isSameMinor(each.version, version),
    )
    const known = [release?.protocol, this.schemaFor(source, version)?.schema.packed.protocol].filter((each) => !!each)
    return known.length > 0 ? Math.max(...known.map(Number)) : null
  }

  /** Null when no schema of that major is shipped or given. */
  schemaFor(source: string, version: string): SchemaChoice | null {
    return cached(this.choices, `${source}@${version}`, () => {
      const all = this.schemasOf(source)
      const ofMajor = all.filter((each) => majorOf(each.version) === majorOf(version))
      const schema = ofMajor.find((each) => compareVersions(each.version, version) >= 0) ?? ofMajor.at(-1)
      if (!schema) return null
      const position = all.indexOf(schema)
      const earlier = all.slice(0, position).filter((each) => !ofMajor.includes(each))
      return { version, schema, earlier: earlier.reverse(), later: all.slice(position + 1) }
    })
  }

  check({ tree, sibling }: Pick<ModuleInStack, 'tree' | 'sibling'>, source: string, version: string): ModuleCheck {
    const bySibling = cached(this.checks, tree, () => new Map())
    return cached(
      cached(bySibling, sibling, () => new Map()),
      `${source}@${version}`,
      () => {
        const uses = moduleUsesOf(tree, sibling)
        if (![...uses.blocks, ...uses.reads].some((use) => use.source === source)) return NOTHING_FOUND
        const choice = this.schemaFor(source, version)
        return {
          faults: choice ? judgeFaults(uses, choice) : [],
          addedInMajor: choice ? namesAddedInMajor(uses, choice) : [],
          guideUses: guideUsesOf(uses, source, version),
        }
      },
    )
  }

  /** Oldest first. A given schema replaces a shipped one of the same version. */
  private schemasOf(source: string): ProviderSchema[] {
    return cached(this.schemas, source, () => {
      const packed = [
        ...SHIPPED_SCHEMAS.filter((each) => each.source === source),
        ...(this.scanned.get(source)?.schemas ?? []),
      ]
      return [...new Map(packed.map((each) => [each.version, each])).values()]
        .map((each) => new ProviderSchema(each))
        .sort((a, b) => compareVersions(a.version, b.version))
    })
  }

  private locked(): Map<string, string[]> {
    if (this.lockedVersions) return this.lockedVersions
    this.lockedVersions = new Map()
    for (const { name, locked } of this.stacks.flatMap(providerUsesOf))
      if (locked && !this.lockedVersions.get(name)?.includes(locked)) append(this.lockedVersions, name, locked)
    return this.lockedVersions
  }
}

function isSameMinor(a: string, b: string): boolean {
  return seriesOf(a) === seriesOf(b)
}

/** The registry's newest release as of its last answer, or a newer one that a schema or a lock file names. */
export function newestProviderVersion({ providers }: { providers: ProviderIndex }, source: string): string | null {
  return providers.versionsOf(source).at(-1) ?? null
}
