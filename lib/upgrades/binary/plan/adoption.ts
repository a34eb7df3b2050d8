import type { FleetView } from '@/lib/analysis/fleet-view'
import { triggersIn } from '@/lib/modules/new-hazards'
import type { Step } from '@/lib/planner/plan'
import type { Trigger } from '@/lib/terraform/compatibility/state-reads'
import { releaseFrom } from '@/lib/terraform/version'

/** The state features that the steps' module tags add to stacks with readers, apart from those already planned for. */
export function triggersAdoptedIn(
  view: FleetView,
  steps: readonly Step[],
  considered: ReadonlyMap<string, Trigger[]>,
): [stack: string, trigger: Trigger][] {
  return steps.flatMap(({ stack, to, actions }) => {
    const facts = view.byId.get(stack)
    if (!facts?.readers.length) return []
    const { tool } = releaseFrom(to)
    const code = facts.codeFor(tool)
    const trees = actions.flatMap((action) => {
      if (action.kind !== 'module') return []
      const link = code?.uses.find(({ address }) => address === action.address)?.link
      if (!link) return []
      return [...action.via, action.to].flatMap(
        (tag) => view.modules.optionAt(link.repo, link.subdir, tag, tool)?.tree ?? [],
      )
    })
    if (trees.length === 0) return []
    const known = [...(considered.get(stack) ?? []), ...(code?.all('triggers').map(({ trigger }) => trigger) ?? [])]
    return trees
      .flatMap(triggersIn)
      .filter((trigger) => !known.includes(trigger))
      .map((trigger): [string, Trigger] => [stack, trigger])
  })
}
