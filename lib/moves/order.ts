import { append } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import { canMatch, namePath, namePaths, type Pattern, type Statement } from './statements'

/** For each statement, those that must run before it. */
export type MoveGraph = Map<Statement, Statement[]>

/** @param exemptsRekeying false before 1.1.3, which saw a cycle when a module holding blocks changed key */
export function buildGraph(statements: Statement[], exemptsRekeying: boolean): MoveGraph {
  // Implied moves of resources cannot affect each other, and a large state can have thousands.
  const indexed = statements.filter(({ implied, movesModule }) => !implied || movesModule)
  const byEnd = new Map<string, Statement[]>()
  for (const statement of indexed)
    for (const end of [statement.from, statement.to]) append(byEnd, namePath(end), statement)

  // Two statements are related only when an end of one lies at or above an end of the other.
  const prerequisites = new Map(statements.map((statement) => [statement, new Set<Statement>()]))
  for (const statement of statements) {
    for (const path of new Set([...namePaths(statement.from), ...namePaths(statement.to)])) {
      for (const other of byEnd.get(path) ?? []) {
        if (other === statement) continue
        if (waitsFor(statement, other, exemptsRekeying)) prerequisites.get(statement)?.add(other)
        if (waitsFor(other, statement, exemptsRekeying)) prerequisites.get(other)?.add(statement)
      }
    }
  }
  return new Map([...prerequisites].map(([statement, before]) => [statement, [...before]]))
}

function waitsFor(a: Statement, b: Statement, exemptsRekeying: boolean): boolean {
  const sameKind = a.movesModule === b.movesModule && (a.movesModule || a.whole === b.whole)
  if (sameKind && a.from.length === b.to.length && canMatch(a.from, b.to, a.from.length)) return true
  const nested =
    isInside(a, a.from, b, b.to) ||
    isInside(a, a.to, b, b.to) ||
    isInside(b, b.from, a, a.from) ||
    isInside(b, b.to, a, a.from)
  if (!nested) return false
  return !(exemptsRekeying && a.module.length < b.module.length && onlyRekeysModule(a))
}

/** Strictly inside: an instance within its whole resource or call, or anything below a module. */
function isInside(inner: Statement, innerEnd: Pattern, outer: Statement, outerEnd: Pattern): boolean {
  if (innerEnd.length < outerEnd.length || !canMatch(innerEnd, outerEnd, outerEnd.length)) return false
  return innerEnd.length > outerEnd.length || (outer.whole && !inner.whole)
}

function onlyRekeysModule({ movesModule, whole, from, to }: Statement): boolean {
  return movesModule && !whole && from.length === to.length && from.every(({ name }, index) => name === to[index]?.name)
}

export function sortStatements(graph: MoveGraph): { order: Statement[]; cycles: Statement[][] } {
  const components = stronglyConnected(graph.keys(), (statement) => graph.get(statement) ?? [])
  return { order: components.flat(), cycles: components.filter((component) => component.length > 1) }
}

/** Drops every edge that a longer path implies. `order` must be topological. */
export function reduceGraph(graph: MoveGraph, order: Statement[]): MoveGraph {
  const position = new Map(order.map((statement, index) => [statement, index]))
  const ancestors = new Map<Statement, bigint>()
  const reduced: MoveGraph = new Map()
  for (const statement of order) {
    const latestFirst = (graph.get(statement) ?? []).toSorted((a, b) => (position.get(b) ?? 0) - (position.get(a) ?? 0))
    let reached = 0n
    const direct = latestFirst.filter((prerequisite) => {
      const bit = 1n << BigInt(position.get(prerequisite) ?? 0)
      const isNew = (reached & bit) === 0n
      reached |= bit | (ancestors.get(prerequisite) ?? 0n)
      return isNew
    })
    ancestors.set(statement, reached)
    reduced.set(statement, direct)
  }
  return reduced
}
