import { formatNumber } from '@/lib/common/text'
import { LIMITS } from './limits'
import { type Fault, HclObject, itemsOf, Unknown, type Value } from './values'

export interface HclFunction {
  run(args: Value[], scope: Scope): Value
  /**
   * How much of the arguments must be known: everything inside them (the default), only the arguments
   * themselves, or nothing.
   */
  needs?: 'shallow' | 'nothing'
}

export type Functions = ReadonlyMap<string, HclFunction>

export interface Scope {
  lookup(name: string): Value
  findFunction(name: string): HclFunction | undefined
  budget: Budget
}

/** Thrown by a function whose arguments Terraform would reject. The message must not quote a value. */
export class ArgumentError extends Error {}

export class LimitError extends Error {}

const CHARACTERS_PER_STEP = 16

/** The work that one stack's evaluation may take, and the faults that it met. All of its scopes share it. */
export class Budget {
  depth = 0
  /** Whether a `try` or `can` would catch a failure of the expression in hand. */
  isAttempting = false
  /** Whether or not they decided anything. */
  readonly faults = new Set<Fault>()
  /** The path of each text that was read from a file, so that a decoder can name the file that it refuses. */
  readonly filesByText = new Map<string, string>()
  private remaining: number = LIMITS.evaluationSteps

  /** Notes the fault behind a value, unless a `try` is about to catch it. */
  noting<Result extends Value>(value: Result): Result {
    if (value instanceof Unknown && value.fault && !(value.isError && this.isAttempting)) this.faults.add(value.fault)
    return value
  }

  spend(steps: number): void {
    this.remaining -= steps
    if (this.remaining >= 0) return
    throw new LimitError(`evaluation takes more than the limit of ${formatNumber(LIMITS.evaluationSteps)} steps`)
  }

  spendOnText(length: number): void {
    this.spend(Math.ceil(length / CHARACTERS_PER_STEP))
  }

  /**
   * Finds an unknown anywhere in a value, errors first. Visiting counts against the budget, and every deep operation
   * visits first, so a value that doubles through shared references is refused before anything copies it.
   */
  findUnknown(value: Value, depth = 0): Unknown | null {
    this.spend(1)
    if (typeof value === 'string') this.spendOnText(value.length)
    if (typeof value !== 'object' || value === null) return null
    if (value instanceof Unknown) return value
    if (depth > LIMITS.nesting) throw new LimitError(`a value nests deeper than the limit of ${LIMITS.nesting} levels`)
    let found = value instanceof HclObject ? value.missing : null
    const members = value instanceof HclObject ? value.pairs().map(([, member]) => member) : (itemsOf(value) ?? [])
    for (const member of members) {
      const unknown = this.findUnknown(member, depth + 1)
      if (unknown?.isError) return unknown
      found ??= unknown
    }
    return found
  }
}

export function withNames(scope: Scope, names: ReadonlyMap<string, Value>): Scope {
  return {
    lookup: (name) => (names.has(name) ? (names.get(name) ?? null) : scope.lookup(name)),
    findFunction: scope.findFunction,
    budget: scope.budget,
  }
}
