import type { Expression } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import type { Scope } from '@/lib/hcl/scope'
import { textOf, type Value } from '@/lib/hcl/values'
import type { Position } from '../module/files'
import type { Carrier, OutputCollector } from './carriers'
import { type Need, weakerOf } from './use'

export interface Taken {
  collector: OutputCollector
  name: string
  need: Need
}

/** Where an expression stands. */
export interface Site {
  scope: Scope
  /** What each name that starts a reference holds. */
  names: ReadonlyMap<string, Carrier[]>
  need: Need
  place: Position
  /** The place of another line of the same file. */
  placeOf(line: number): Position
  /** The outputs whose presence a condition around it has tested. */
  tested?: readonly Taken[]
  /** The outputs that the earlier arguments of a `try` around it have tried. */
  tried?: readonly Taken[]
  /** In a Terragrunt file, what a result of `read_terragrunt_config` holds. */
  loadedConfig?: (result: Value) => Carrier[]
}

/** What the functions that pass values through need of the follower. */
export interface Following {
  follow(expression: Expression | null | undefined, site: Site): Carrier[]
  /** For a value that goes where it cannot be followed. */
  passOn(carriers: Carrier[], site: Site): void
  /** An attribute or index of the values. A null key is not known. */
  member(carriers: Carrier[], key: string | null, site: Site): Carrier[]
  /** What is taken while the work runs. */
  takenBy(work: () => void): Taken[]
  /** Whether the expression refers to a value that holds outputs. */
  reaches(expression: Expression, site: Site): boolean
}

export function within(site: Site, need: Need): Site {
  return { ...site, need: weakerOf(site.need, need) }
}

export function atLine(site: Site, line: number | undefined): Site {
  return line === undefined ? site : { ...site, place: site.placeOf(line) }
}

export function withCarriers(site: Site, name: string, carriers: Carrier[]): Site {
  return { ...site, names: new Map(site.names).set(name, carriers) }
}

/** Null if it is not known. */
export function keyOf(expression: Expression, { scope }: Site): string | null {
  return textOf(evaluate(expression, scope))
}
