import { HclObject, Unknown, type Value } from '@/lib/hcl/values'
import type { Position } from '../module/files'
import { ANY_OUTPUT } from '../module/outline'
import { type Need, type OutputUse, strictestUses, weakerOf } from './use'

/** Collects what is taken from one `terraform_remote_state` instance or one `dependency` block. */
export class OutputCollector {
  /** Where its whole object was first given to a module. */
  passedAt: Position | null = null
  private readonly found: OutputUse[] = []

  add(use: OutputUse): void {
    this.found.push(use)
  }

  addUnknownSet({ file, line }: Position): void {
    this.add({ name: ANY_OUTPUT, need: 'conditional', file, line })
  }

  /** An object that is passed on, and of which no use was found, counts as an unknown set. */
  uses(): OutputUse[] {
    if (this.passedAt && this.found.length === 0) this.addUnknownSet(this.passedAt)
    return strictestUses(this.found)
  }
}

/**
 * The part of a value that holds another stack's outputs. An expression has a list of them, since a conditional can
 * give either of two. For most expressions that list is empty.
 */
export type Carrier = OutputsObject | Collection | Namespace

export interface OutputsObject {
  /** `data-source` is the whole block, one step above its `outputs`. */
  kind: 'outputs' | 'data-source'
  collector: OutputCollector
  /** No use through this value is stricter. */
  need: Need
  /** Objects that supply what the producer lacks: `defaults`, mocks, or the other arguments of `merge`. */
  fallbacks: Value[]
}

interface Collection {
  kind: 'collection'
  /** A list's keys are its indexes. */
  members: ReadonlyMap<string, Carrier[]>
  /** Members whose keys are not known. */
  others: Carrier[]
}

/** Such as `local`, whose members are followed only when they are named. */
interface Namespace {
  kind: 'namespace'
  member(name: string): Carrier[]
}

export function namespaceOf(member: Namespace['member']): Carrier[] {
  return [{ kind: 'namespace', member }]
}

/** @param entries a null key is not known */
export function collectionOf(entries: Iterable<readonly [string | null, Carrier[]]>): Carrier[] {
  const members = new Map<string, Carrier[]>()
  const others: Carrier[] = []
  for (const [key, carriers] of entries) {
    if (key === null) others.push(...carriers)
    else if (carriers.length > 0) members.set(key, carriers)
  }
  return members.size + others.length > 0 ? [{ kind: 'collection', members, others }] : []
}

export function entriesOf({ members, others }: Collection): [string | null, Carrier[]][] {
  return [...members, [null, others]]
}

/** The same values, where it is not certain that the code gets to them. */
export function limitedTo(need: Need, carriers: Carrier[]): Carrier[] {
  if (need === 'needed') return carriers
  return carriers.flatMap((carrier) => {
    if (carrier.kind === 'namespace') return carrier
    if (carrier.kind !== 'collection') return { ...carrier, need: weakerOf(need, carrier.need) }
    return collectionOf(entriesOf(carrier).map(([key, members]) => [key, limitedTo(need, members)]))
  })
}

/** Every object of outputs in the values, however deep. */
export function outputsIn(carriers: Carrier[]): OutputsObject[] {
  const reached = new Set(carriers)
  for (const carrier of reached)
    for (const [, members] of carrier.kind === 'collection' ? entriesOf(carrier) : [])
      for (const member of members) reached.add(member)
  return [...reached].filter((carrier) => 'collector' in carrier)
}

export function needDespiteFallbacks({ need, fallbacks }: OutputsObject, name: string): Need {
  if (fallbacks.some((value) => value instanceof HclObject && value.has(name))) return 'optional'
  const mayHaveIt = fallbacks.some((value) => value instanceof Unknown || (value instanceof HclObject && value.missing))
  return mayHaveIt ? weakerOf(need, 'conditional') : need
}
