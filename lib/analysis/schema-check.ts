import { uniqueBy } from '@/lib/common/collections'
import type { ModuleUses } from '@/lib/terraform/provider/module-uses'
import type { ProviderSchema } from '@/lib/terraform/provider/schema'
import { faultsOf, isMissingName, memberAt, type SchemaFault } from '@/lib/terraform/provider/schema-faults'
import { compareVersions } from '@/lib/terraform/version'

/** The schema that stands for one version of a provider, and the others that show what changed with its major. */
export interface SchemaChoice {
  version: string
  /** Of that version or, failing that, the nearest of the same major. */
  schema: ProviderSchema
  /** Of earlier majors, the newest first. */
  earlier: ProviderSchema[]
  /** Every newer one. */
  later: ProviderSchema[]
}

export interface JudgedFault extends SchemaFault {
  /** It holds at the version itself, although the schema may be that of another minor. */
  isCertain: boolean
  /** A newer schema has the name that is missing. */
  isAddedLater: boolean
}

export function judgeFaults(uses: ModuleUses, choice: SchemaChoice): JudgedFault[] {
  const faults = faultsOf(uses, choice.schema).toSorted((a, b) => Number(a.isGuarded) - Number(b.isGuarded))
  return uniqueBy(faults, faultKey).map((fault) => judgeFault(fault, choice))
}

export function faultKey({ kind, path, file, line }: SchemaFault): string {
  return [kind, path.join('.'), file, line].join('\n')
}

/** Minors add names and relax rules. Only a major removes a name, requires one or changes its shape. */
export function judgeFault(fault: SchemaFault, { version, schema, earlier, later }: SchemaChoice): JudgedFault {
  const foundIn = (schemas: ProviderSchema[], path = fault.path): ReturnType<typeof memberAt> =>
    schemas.map((each) => memberAt(each, path)).find(Boolean)
  const [before, after] = [foundIn(earlier), foundIn(later)]
  const order = compareVersions(version, schema.version)
  const isCertain = (): boolean => {
    if (order === 0) return true
    if (isMissingName(fault)) return order < 0 ? !!(before ?? after) : !!before && !after
    if (order < 0) return true
    if (fault.kind === 'required') return !!foundIn(earlier, fault.path.slice(0, -1)) && !before?.[1].isRequired
    if (fault.kind === 'read-only') return !!before && !before[1].isReadOnly
    return fault.kind !== 'too-many-blocks'
  }
  // A name from a JSON file is a digest until some schema knows it.
  const name = (before ?? after)?.[0]
  const path = name ? fault.path.with(-1, name) : fault.path
  return { ...fault, path, isCertain: isCertain(), isAddedLater: isMissingName(fault) && !!after }
}

/** For a version older than its schema: the names that came with this major, and so perhaps after that version. */
export function namesAddedInMajor(
  uses: ModuleUses,
  { version, schema, earlier: [previous] }: SchemaChoice,
): SchemaFault[] {
  if (!previous || compareVersions(version, schema.version) >= 0) return []
  return faultsOf(uses, previous).flatMap((fault) => {
    const name = isMissingName(fault) && memberAt(schema, fault.path)?.[0]
    return name ? [{ ...fault, path: fault.path.with(-1, name) }] : []
  })
}

/** The provider is known to refuse the code. */
export function isRefusal({ kind, isCertain, isGuarded }: JudgedFault): boolean {
  return isCertain && !isGuarded && kind !== 'deprecated'
}
