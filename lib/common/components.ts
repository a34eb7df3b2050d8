import { required } from './collections'

/**
 * Tarjan's strongly connected components. A component comes after every component that it points to.
 * The stack is explicit because dependency chains can be deeper than the call stack.
 */
export function stronglyConnected<Node>(nodes: Iterable<Node>, successors: (node: Node) => readonly Node[]): Node[][] {
  interface Visit {
    node: Node
    order: number
    lowest: number
    open: boolean
    next: readonly Node[]
    position: number
  }
  const visits = new Map<Node, Visit>()
  const unassigned: Visit[] = []
  const components: Node[][] = []

  function begin(node: Node): Visit {
    const visit = { node, order: visits.size, lowest: visits.size, open: true, next: successors(node), position: 0 }
    visits.set(node, visit)
    unassigned.push(visit)
    return visit
  }

  for (const root of nodes) {
    if (visits.has(root)) continue
    const path = [begin(root)]
    for (let visit = path.at(-1); visit; visit = path.at(-1)) {
      if (visit.position < visit.next.length) {
        const successor = required(visit.next[visit.position++])
        const seen = visits.get(successor)
        if (!seen) path.push(begin(successor))
        else if (seen.open) visit.lowest = Math.min(visit.lowest, seen.order)
        continue
      }
      path.pop()
      const parent = path.at(-1)
      if (parent) parent.lowest = Math.min(parent.lowest, visit.lowest)
      if (visit.lowest !== visit.order) continue
      const members = unassigned.splice(unassigned.lastIndexOf(visit))
      for (const member of members) member.open = false
      components.push(members.map((member) => member.node))
    }
  }
  return components
}
