import { describeStops } from '@/lib/modules/intermediate-tags'
import type { Step } from '@/lib/planner/plan'
import { judge } from '../judge'
import type { ModuleFinder } from './occurrences'
import { changesNeededBy, RULES_THAT_STEPS_CLEAR } from './plan'
import { MODULE_RULES } from './rules'
import { describeChanges } from './rules/module-interface'
import { jumpOf, moduleUpgradeOf, stopsOf } from './upgrade'
import { describeJump } from './wording'

/** A saved plan may be old, and a stop may be merged but not applied, so each change of tag is judged again. */
export function obstacleToPatch(finder: ModuleFinder, { stack, actions }: Step): string | null {
  const { view } = finder
  const facts = view.byId.get(stack)
  const upgrade = facts ? moduleUpgradeOf(finder, facts) : null
  if (!upgrade) return null
  const jumps = upgrade.calls.flatMap((call) => {
    const { address, link } = call.use
    const action = actions.filter((one) => one.kind === 'module').find((one) => one.address === address)
    const isNext = action?.repo === link.repo && action.from === (link.tag ?? link.ref)
    const option = isNext && view.modules.optionAt(link.repo, link.subdir, action.to, call.code.tool)
    return option ? [jumpOf(call, option, upgrade.to)] : []
  })
  if (upgrade.hasReachedTarget) return null

  const { findings } = judge(upgrade, MODULE_RULES)
  const blocker = findings.find(
    ({ rule, severity }) => severity === 'blocker' && !RULES_THAT_STEPS_CLEAR.includes(rule),
  )
  if (blocker) return blocker.message
  for (const call of jumps) {
    const { stops, using } = call.jump
    if (stopsOf(call).length > 0)
      return `${describeJump(call)} would destroy objects until its state shows an apply of ${describeStops(stops, using)}.`
    const changes = changesNeededBy(call)
    if (changes.length > 0)
      return `${describeJump(call)} needs edits by hand in the same commit: ${describeChanges(changes)}.`
  }
  return null
}
