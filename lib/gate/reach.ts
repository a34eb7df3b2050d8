import type { StackFacts } from '@/lib/analysis/stack-facts'
import { compareText } from '@/lib/common/collections'
import { type FleetChange, keyOfCode } from '@/lib/fleet/change'
import type { GateScope } from './scope'

export interface ReachedStack {
  name: string
  /** `reads`: it is not touched itself, and reads a stack that is. */
  how: 'changed' | 'added' | 'deleted' | 'reads'
  /** The changed files that it reads. */
  files: string[]
}

/** What a change reaches, whether or not it fails. */
export interface Reach {
  ref: string
  stacks: ReachedStack[]
}

export function reachOf(scope: GateScope, { ref, touched }: FleetChange): Reach {
  const reached = ({ name, stack: { code } }: StackFacts, how: ReachedStack['how']): ReachedStack => ({
    name,
    how,
    files: (code && touched.get(keyOfCode(code))) ?? [],
  })
  const isDeleted = (facts: StackFacts): boolean => !scope.later(facts) && !scope.view.byId.get(facts.id)?.code
  const own = [
    ...scope.stacks.map((facts) => reached(facts, scope.earlier(facts)?.code ? 'changed' : 'added')),
    ...scope.stacksBefore.filter(isDeleted).map((facts) => reached(facts, 'deleted')),
  ]
  const byName = (a: ReachedStack, b: ReachedStack): number => compareText(a.name, b.name)
  return {
    ref,
    stacks: [
      ...own.sort(byName),
      ...scope
        .readers()
        .map((facts) => reached(facts, 'reads'))
        .sort(byName),
    ],
  }
}
