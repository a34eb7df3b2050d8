import { toolOf } from '@/lib/analysis'
import { groupBy, unique } from '@/lib/common/collections'
import type { Config, SchemaFile } from '@/lib/config/config'
import { rootOutlinesOf, walkLinks } from '@/lib/fleet/catalogue'
import type { Fleet, ProviderFacts } from '@/lib/fleet/model'
import { providerReleases } from '@/lib/sources/registry/provider-releases'
import { lockAddress, providerName } from '@/lib/terraform/lock-file'
import { isBuiltInProvider, isProviderSource } from '@/lib/terraform/provider/address'
import { packSchema } from '@/lib/terraform/provider/pack-schema'
import type { PackedSchema } from '@/lib/terraform/provider/schema'
import { readNamedFile } from './named-file'

const MAX_SCHEMA_MIB = 256

/** The schemas that `--provider-schema` and tfleet.yaml name. One that cannot be read is a UserError. */
export async function readProviderSchemas(files: readonly SchemaFile[]): Promise<PackedSchema[]> {
  const schemas: PackedSchema[] = []
  for (const { source, version, path } of files)
    schemas.push(packSchema(source, version, path, await readNamedFile('provider schema', path, MAX_SCHEMA_MIB)))
  return schemas
}

/**
 * Adds what the registries and the given schemas say of providers.
 * @param earlier from the last scan. Its releases stay where no registry answers.
 */
export async function withProviderFacts(
  fleet: Fleet,
  schemas: readonly PackedSchema[],
  { modules, cacheDirectory }: Pick<Config, 'modules'> & { cacheDirectory: string },
  earlier: readonly ProviderFacts[] = [],
): Promise<Fleet> {
  const addresses = addressesOf(fleet)
  const listed = await providerReleases([...addresses.values()], modules, cacheDirectory)
  const bySource = groupBy(schemas, ({ source }) => source)
  const providers = unique([...addresses.keys(), ...bySource.keys()])
    .sort()
    .map((source) => ({
      source,
      releases:
        listed.get(addresses.get(source) ?? '') ?? earlier.find((each) => each.source === source)?.releases ?? [],
      schemas: bySource.get(source) ?? [],
    }))
    .filter((facts) => facts.releases.length + facts.schemas.length > 0)
  return providers.length > 0 ? { ...fleet, providers } : fleet
}

/** Where to ask about each provider that a stack uses: OpenTofu's registry only if no stack runs Terraform. */
function addressesOf({ stacks, outlines }: Fleet): Map<string, string> {
  const code = stacks.flatMap((stack) => stack.code ?? [])
  const inCode = [...walkLinks(rootOutlinesOf(code), outlines, () => {})].flatMap(
    (id) => outlines.get(id)?.providers.map(({ name }) => name) ?? [],
  )
  const locked = code.flatMap(({ lockedProviders }) => Object.keys(lockedProviders ?? {}))
  const inState = stacks.flatMap(({ state }) => state?.summary?.providers ?? [])
  const tool = stacks.length > 0 && stacks.every((stack) => toolOf(stack) === 'opentofu') ? 'opentofu' : 'terraform'
  const sources = unique(unique([...inCode, ...locked, ...inState]).map(providerName))
  return new Map(
    sources
      .filter((source) => isProviderSource(source) && !isBuiltInProvider(source))
      .map((source) => [source, lockAddress(tool, source)]),
  )
}
