import { cached } from '@/lib/common/collections'
import { type Address, formatAddress, type InstanceKey, isModuleStep, joinAddress } from '@/lib/terraform/address'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import { modulesIn } from './declarations'

export const ANY_KEY = Symbol('any key')

export type Pattern = readonly { name: string; key: InstanceKey | typeof ANY_KEY }[]

export interface Statement {
  /** The declaring module's step names. The statement applies in every instance of it. */
  module: readonly string[]
  /** From the root. The declaring module's steps have any key, and so has the last step of a whole move. */
  from: Pattern
  to: Pattern
  /** It moves a whole resource or module call, keeping the keys, rather than one instance. */
  whole: boolean
  movesModule: boolean
  implied: boolean
  label: string
}

export function statementOf(module: readonly string[], from: Address, to: Address, where: string | null): Statement {
  const whole = where !== null && from.at(-1)?.key === null && to.at(-1)?.key === null
  const pattern = (endpoint: Address): Pattern => [
    ...module.map((name): Pattern[number] => ({ name, key: ANY_KEY })),
    ...endpoint.map((step, index): Pattern[number] =>
      whole && index === endpoint.length - 1 ? { ...step, key: ANY_KEY } : step,
    ),
  ]
  const label = `${formatAddress(from)} → ${formatAddress(to)}${where ? ` (${where})` : ''}`
  return {
    module,
    from: pattern(from),
    to: pattern(to),
    whole,
    movesModule: isModuleStep(from.at(-1)),
    implied: where === null,
    label,
  }
}

export function describePlace(module: readonly string[], { file, line }: { file: string; line: number }): string {
  return `${file}:${line}${module.length > 0 ? ` in ${module.join('.')}` : ''}`
}

const statementsByTree = new WeakMap<OutlineTree, Statement[]>()

export function explicitStatements(code: OutlineTree): Statement[] {
  return cached(statementsByTree, code, () =>
    modulesIn(code).flatMap(({ path, tree }) =>
      tree.outline.moved.flatMap((block) =>
        block.from && block.to ? [statementOf(path, block.from, block.to, describePlace(path, block))] : [],
      ),
    ),
  )
}

/** Whether the first `length` steps can name the same thing. */
export function canMatch(a: Pattern, b: Pattern, length: number): boolean {
  for (let index = length - 1; index >= 0; index--) {
    const [left, right] = [a[index], b[index]]
    if (!left || !right || left.name !== right.name) return false
    if (left.key !== right.key && left.key !== ANY_KEY && right.key !== ANY_KEY) return false
  }
  return true
}

/** The pattern with its open keys taken from an address that matched the statement's source. */
export function bind(statement: Statement, pattern: Pattern, matched: Address): Address {
  const movedKey = matched[statement.from.length - 1]?.key ?? null
  return pattern.map(({ name, key }, index) => {
    if (key !== ANY_KEY) return { name, key }
    return { name, key: index < statement.module.length ? (matched[index]?.key ?? null) : movedKey }
  })
}

/** The step names from the root to each step, without keys: `module.a`, then `module.a.aws_vpc.b`. */
export function namePaths(pattern: Pattern): string[] {
  let path = ''
  return pattern.map(({ name }) => (path = joinAddress(path, name)))
}

export function namePath(pattern: Pattern): string {
  return pattern.map(({ name }) => name).join('.')
}

export function isExact(pattern: Pattern): pattern is Address {
  return pattern.every(({ key }) => key !== ANY_KEY)
}
