import { append } from '@/lib/common/collections'
import type { MoveGraph } from './order'
import type { ObjectId, WorkingState } from './state'
import type { Statement } from './statements'

interface CorrectRun {
  movedBy: Map<Statement, ObjectId[]>
  finalAddresses: Map<ObjectId, string>
}

/**
 * The objects that Terraform 1.1.0 to 1.2.5 can leave at a wrong address (hashicorp/terraform#31489).
 *
 * Those releases walk depth first from the statements that wait for nothing, in Go's random map order, and run
 * a statement on first reaching it. Only a statement with several prerequisites can so run early. An object goes
 * wrong when a statement that it needs runs late, so for each such statement this replays the walks that put it
 * off the longest, and compares where objects end up. Every walk tried is one that Terraform can take.
 */
export function objectsAtRisk(graph: MoveGraph, correct: CorrectRun, freshState: () => WorkingState): ObjectId[] {
  const joins = [...graph].filter(([, prerequisites]) => prerequisites.length > 1).map(([statement]) => statement)
  if (joins.length === 0 || correct.movedBy.size === 0) return []
  const followers: MoveGraph = new Map()
  for (const [statement, prerequisites] of graph)
    for (const before of prerequisites) append(followers, before, statement)
  const starts = [...graph].filter(([, prerequisites]) => prerequisites.length === 0).map(([statement]) => statement)
  const beforeAJoin = withAncestors(graph, joins)
  const atRisk = new Set<ObjectId>()

  for (const [late, objects] of correct.movedBy) {
    for (const direction of [1, -1]) {
      if (!beforeAJoin.has(late) || objects.every((id) => atRisk.has(id))) continue
      const state = freshState()
      for (const statement of walk(starts, followers, withAncestors(graph, [late]), late, direction))
        state.apply(statement)
      for (const { id, text } of state.objects()) if (text !== correct.finalAddresses.get(id)) atRisk.add(id)
    }
  }
  return [...atRisk]
}

function withAncestors(graph: MoveGraph, statements: Statement[]): Set<Statement> {
  const found = new Set(statements)
  for (const statement of found) for (const prerequisite of graph.get(statement) ?? []) found.add(prerequisite)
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
