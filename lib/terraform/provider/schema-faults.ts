import type { Position } from '../module/files'
import type { LocatedMember, ModuleUses, ProviderBlock, ProviderRead } from './module-uses'
import { PROVIDER_SETTINGS, type ProviderSchema, type SchemaMember, type SchemaMembers } from './schema'
import { hiddenName, isHiddenName, isName, type MemberUse, STEP } from './schema-uses'

export type FaultKind =
  | 'missing-type'
  | 'missing-argument'
  | 'missing-block'
  | 'missing-attribute'
  | 'required'
  | 'read-only'
  | 'not-a-block'
  | 'not-an-argument'
  | 'too-many-blocks'
  | 'is-a-list'
  | 'not-a-list'
  | 'deprecated'

export interface SchemaFault extends Position {
  kind: FaultKind
  /** The type, and then the names down to the member. */
  path: string[]
  /** It lies in `try` or `can`, where Terraform does not check it beforehand. */
  isGuarded: boolean
}

export function isMissingName({ kind }: SchemaFault): boolean {
  return kind.startsWith('missing-')
}

export function isSpelledAs(name: string, written: string): boolean {
  return written === (isHiddenName(written) ? hiddenName(name) : name)
}

function findMember(members: SchemaMembers | null | undefined, written: string): [string, SchemaMember] | undefined {
  if (isHiddenName(written)) return [...(members ?? [])].find(([name]) => isSpelledAs(name, written))
  const member = members?.get(written)
  return member && [written, member]
}

/** With the name in plain text, where the path has its digest. */
export function memberAt(schema: ProviderSchema, [type = '', ...names]: string[]): [string, SchemaMember] | undefined {
  const top = schema.typeOf(type)
  return names.reduce<[string, SchemaMember] | undefined>(
    (found, name) => findMember(found?.[1].members(), name),
    top && [type, top],
  )
}

/** What `terraform validate` would refuse or warn of, as far as names decide. */
export function faultsOf({ blocks, reads }: ModuleUses, schema: ProviderSchema): SchemaFault[] {
  const { source } = schema.packed
  return [
    ...blocks.flatMap((block) => (block.source === source ? blockFaults(block, schema) : [])),
    ...reads.flatMap((read) => (read.source === source ? readFaults(read, schema) : [])),
  ]
}

function faultAt(kind: FaultKind, path: string[], { file, line }: Position, isGuarded = false): SchemaFault {
  return { kind, path, file, line, isGuarded }
}

function blockFaults(block: ProviderBlock, schema: ProviderSchema): SchemaFault[] {
  const path = [block.type]
  const type = schema.typeOf(block.type)
  if (!type) return [faultAt('missing-type', path, block)]
  const faults = bodyFaults(block.members, type, path, block)
  // A provider's own arguments can come from the environment, and a module's empty block stands for its caller's.
  if (block.type === PROVIDER_SETTINGS)
    return faults.filter((fault) => fault.kind !== 'required' || fault.path.length > 2)
  return type.isDeprecated ? [faultAt('deprecated', path, block), ...faults] : faults
}

function bodyFaults(
  uses: (MemberUse | LocatedMember)[],
  parent: SchemaMember,
  path: string[],
  at: Position,
): SchemaFault[] {
  const members = parent.members()
  if (!members) return []
  const given = new Set<string>()
  const blocks = new Set<string>()
  const faults = uses.flatMap((use): SchemaFault[] => {
    const here = { file: 'file' in use ? use.file : at.file, line: use.line }
    const isBlock = use.form === 'block' || use.form === 'dynamic'
    const [name, member] = findMember(members, use.name) ?? []
    if (!name || !member) return [faultAt(isBlock ? 'missing-block' : 'missing-argument', [...path, use.name], here)]
    const fault = (kind: FaultKind): SchemaFault[] => [faultAt(kind, [...path, name], here)]
    const takesBlocks = member.isBlock || member.takesBlocks
    if (use.form !== 'null') given.add(name)
    if (isBlock && !takesBlocks) return fault('not-a-block')
    // JSON writes no block as null or as an empty list, which look like any argument.
    if (member.isBlock && !isBlock && !here.file.endsWith('.json')) return fault('not-an-argument')
    if (use.form === 'null') return []
    if (member.isReadOnly) return fault('read-only')
    if (use.form === 'block' && member.isSingular && blocks.has(name)) return fault('too-many-blocks')
    if (use.form === 'block') blocks.add(name)
    const isNested = isBlock || (use.form === 'object' && takesBlocks && member.shape !== 'map')
    return [
      ...(member.isDeprecated ? fault('deprecated') : []),
      ...(isNested ? bodyFaults(use.members, member, [...path, name], here) : []),
    ]
  })
  const lacking = [...members].filter(([name, { isRequired }]) => isRequired && !given.has(name))
  return [...faults, ...lacking.map(([name]) => faultAt('required', [...path, name], at))]
}

function readFaults(read: ProviderRead, schema: ProviderSchema): SchemaFault[] {
  const path = [read.type]
  const faults: SchemaFault[] = []
  const endWith = (kind: FaultKind): SchemaFault[] => [...faults, faultAt(kind, [...path], read, read.isGuarded)]
  let member = schema.typeOf(read.type)
  let shape = member?.shape
  for (const step of read.steps) {
    if (!member || !shape) break
    if (shape !== 'object') {
      if (shape !== 'map' && isName(step)) return endWith('is-a-list')
      if (shape === 'set' && (step === STEP.number || step === STEP.key)) return endWith('not-a-list')
      if (shape === 'map' && step === STEP.splat) continue
      shape = member.members() && 'object'
    } else if (isName(step)) {
      path.push(step)
      member = member.members()?.get(step)
      if (!member) return endWith('missing-attribute')
      if (member.isDeprecated) faults.push(faultAt('deprecated', [...path], read))
      shape = member.shape
    } else if (step === STEP.number) return endWith('not-a-list')
    else if (step !== STEP.splat) break
  }
  return faults
}
