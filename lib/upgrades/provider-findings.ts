import { describeUse, refKey } from '@/lib/analysis/admission'
import type { FleetView } from '@/lib/analysis/fleet-view'
import type { ModuleCheck } from '@/lib/analysis/provider-index'
import type { SchemaChoice } from '@/lib/analysis/schema-check'
import { groupBy, required, uniqueBy } from '@/lib/common/collections'
import type { ModuleInStack, ModuleUse } from '@/lib/fleet/code-view'
import { describeEvidence } from '@/lib/fleet/evidence'
import type { FileEvidence } from '@/lib/fleet/model'
import { evidenceIn } from '@/lib/fleet/packages'
import type { Position } from '@/lib/terraform/module/files'
import { replacementOf } from '@/lib/terraform/provider/replacements'
import { PROVIDER_SETTINGS } from '@/lib/terraform/provider/schema'
import type { FaultKind, SchemaFault } from '@/lib/terraform/provider/schema-faults'
import { isHiddenName } from '@/lib/terraform/provider/schema-uses'
import { type FindingDraft, MAX_EVIDENCE } from './rule'

/** Several lines that one finding speaks of: they show the same thing, in the live repo or in one module at one ref. */
export interface Found<Item> {
  item: Item
  items: Item[]
  use: ModuleUse | null
  evidence: FileEvidence[]
}

/** Picks from what a version of a provider makes of each module, and groups the lines by key. */
export function findInModules<Item extends Position>(
  { providers }: FleetView,
  modules: readonly ModuleInStack[],
  { source, version }: { source: string; version: string },
  pick: (check: ModuleCheck) => Item[],
  keyOf: (item: Item) => string,
): Found<Item>[] {
  const lines = modules.flatMap((module) =>
    pick(providers.check(module, source, version)).map((item) => ({ item, module })),
  )
  const groups = groupBy(lines, ({ item, module: { use } }) => `${use && refKey(use)}\n${keyOf(item)}`)
  return [...groups.values()].map((same) => {
    const { item, module } = required(same[0])
    const places = same.map((line) => evidenceIn(line.module, line.item))
    const calls = same.flatMap((line) => line.module.use?.evidence ?? [])
    return { item, items: same.map((line) => line.item), use: module.use, evidence: limited(places, calls) }
  })
}

/** The lines themselves, and then the calls that lead to them. */
export function limited(places: FileEvidence[], calls: FileEvidence[]): FileEvidence[] {
  return [places, calls].flatMap((lines) => uniqueBy(lines, describeEvidence).slice(0, MAX_EVIDENCE))
}

export function nameKey({ kind, path }: SchemaFault): string {
  return `${kind} ${path.join('.')}`
}

/** "`aws_eip.vpc`" */
export function quoteName(path: readonly string[]): string {
  const known = path.filter((name) => !isHiddenName(name))
  const name = known[0] === PROVIDER_SETTINGS ? known.slice(1).join('.') : known.join('.')
  const subject = known[0] === PROVIDER_SETTINGS ? `the provider setting \`${name}\`` : `\`${name}\``
  return known.length < path.length ? `a name in ${subject}` : subject
}

/** Each completes "The schema…". */
const FAULTS: Record<FaultKind, { says(name: string): string; remedy: string }> = {
  'missing-type': {
    says: (name) => `has no type ${name}`,
    remedy: 'Remove the block, and apply that before the provider changes.',
  },
  'missing-argument': {
    says: (name) => `has no argument ${name}`,
    remedy: 'Remove it. It is refused even when it is null.',
  },
  'missing-block': { says: (name) => `has no block ${name}`, remedy: 'Remove it. It is refused even in `dynamic`.' },
  'missing-attribute': { says: (name) => `has no attribute ${name}`, remedy: 'Stop referring to it.' },
  required: { says: (name) => `requires ${name}, which is not set`, remedy: 'Set it.' },
  'read-only': { says: (name) => `makes ${name} read-only, and the code sets it`, remedy: 'Remove the argument.' },
  'not-a-block': { says: (name) => `takes ${name} as an argument, not as a block`, remedy: 'Write it with `=`.' },
  'not-an-argument': { says: (name) => `takes ${name} as a block, not as an argument`, remedy: 'Write it as a block.' },
  'too-many-blocks': { says: (name) => `allows one block ${name}, and the code has more`, remedy: 'Keep one.' },
  'is-a-list': {
    says: (name) => `makes ${name} a list or set, and the code reads it as an object`,
    remedy: 'Pick its element first, with `[0]` or `one(…)`.',
  },
  'not-a-list': {
    says: (name) => `makes ${name} an object or set, and the code indexes it as a list`,
    remedy: 'Leave out the index or, for a set, use `one(…)` or a `for` expression.',
  },
  deprecated: { says: (name) => `deprecates ${name}`, remedy: 'Stop using it before the next major version.' },
}

export function describeSchema({ schema, version }: SchemaChoice): string {
  const { source } = schema.packed
  return `The schema of \`${source}\` ${schema.version}${schema.version === version ? '' : `, used for ${version},`}`
}

/** A sentence to append, or nothing for the live repo. */
export function inModule(use: ModuleUse | null): string {
  return use ? ` The code is in ${describeUse(use)}.` : ''
}

export function describeFault(
  choice: SchemaChoice,
  { item: { kind, path }, use, evidence }: Found<SchemaFault>,
): Pick<FindingDraft, 'message' | 'remedy' | 'evidence'> {
  const replacement = replacementOf(path.join('.'))
  return {
    message: `${describeSchema(choice)} ${FAULTS[kind].says(quoteName(path))}.${inModule(use)}`,
    remedy: replacement ? `Use ${replacement} instead.` : FAULTS[kind].remedy,
    evidence,
  }
}

export function giveSchema(source: string, version: string): string {
  return `Save the output of \`terraform providers schema -json\` with that version, and give it as \`--provider-schema ${source}@${version}=FILE\`.`
}

/** For outlines that were stored before names were recorded. */
export function unrecordedNames(modules: readonly ModuleInStack[]): FindingDraft[] {
  if (modules.every(({ tree }) => tree.outline.schemaUses)) return []
  const message = 'An earlier tfleet read its code, and did not record the names that a provider’s schema must have.'
  return [{ severity: 'gap', message, remedy: 'Scan again.' }]
}
