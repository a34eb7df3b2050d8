import { append } from '@/lib/common/collections'
import { condense, type CorrectRun } from './condense'
import type { MoveGraph } from './order'
import { type ObjectId, WorkingState } from './state'
import type { Statement } from './statements'

/**
 * The objects that Terraform 1.1.0 to 1.2.5 can leave at a wrong address (hashicorp/terraform#31489).
 *
 * Those releases walk depth first from the statements that wait for nothing, in Go's random map order, and run
 * a statement on first reaching it. Only a statement with several prerequisites can so run early. An object goes
 * wrong when a statement that it needs runs late, so for each such statement this replays the walks that put it
 * off the longest, and compares where objects end up. Every walk tried is one that Terraform can take.
 */
export function objectsAtRisk(graph: MoveGraph, correct: CorrectRun): Set<ObjectId> {
  const statements = [...graph.keys()]
  const joins = statements.filter((statement) => (graph.get(statement)?.length ?? 0) > 1)
  if (joins.length === 0) return new Set()
  const starts = statements.filter((statement) => graph.get(statement)?.length === 0)
  const followers: MoveGraph = new Map()
  for (const [statement, prerequisites] of graph) {
    for (const prerequisite of prerequisites) append(followers, prerequisite, statement)
  }
  const beforeAJoin = reachable(graph, joins)

  const { resources, standInFor } = condense(correct)
  const rightState = new WorkingState(resources, correct.carriesNested)
  const movedBy = rightState.applyAll(correct.order)
  const rightPlaces = rightState.places()
  const atRisk = new Set<ObjectId>()
  const triedEnds = new Set<string>()
  for (const [late, objects] of movedBy) {
    const isSettled = (): boolean => objects.every((id) => atRisk.has(id))
    if (!beforeAJoin.has(late) || isSettled()) continue
    if (!followers.has(late)) {
      // Statements that nothing waits for give the same walks when they wait for the same ones.
      const prerequisites = (graph.get(late) ?? []).map(({ label }) => label).join('\n')
      if (triedEnds.has(prerequisites)) continue
      triedEnds.add(prerequisites)
    }
    for (const direction of [1, -1]) {
      if (isSettled()) break
      const state = new WorkingState(resources, correct.carriesNested)
      state.applyAll(walk(starts, followers, reachable(graph, [late]), late, direction))
      for (const [id, place] of state.places()) if (place !== rightPlaces.get(id)) atRisk.add(id)
    }
  }
  return new Set(correct.objects.map(({ id }) => id).filter((id) => atRisk.has(standInFor(id))))
}

/** The statements themselves, and all that the graph leads to from them. */
function reachable(graph: MoveGraph, statements: Statement[]): Set<Statement> {
  const found = new Set(statements)
  for (const statement of found) for (const next of graph.get(statement) ?? []) found.add(next)
  return found
}

/** @param direction which way ties are broken */
function walk(
  starts: Statement[],
  followers: MoveGraph,
  leadsToLate: Set<Statement>,
  late: Statement,
  direction: number,
): Set<Statement> {
  const delay = (statement: Statement): number => Number(leadsToLate.has(statement)) + Number(statement === late)
  // The stack is popped from its end, so what should wait goes first.
  const stacked = (choices: Statement[]): Statement[] =>
    (direction > 0 ? choices : choices.toReversed()).toSorted((a, b) => delay(b) - delay(a))
  const visited = new Set<Statement>()
  const stack = stacked(starts)
  for (let statement = stack.pop(); statement; statement = stack.pop()) {
    if (visited.has(statement)) continue
    visited.add(statement)
    for (const follower of stacked(followers.get(statement) ?? [])) stack.push(follower)
  }
  return visited
}
