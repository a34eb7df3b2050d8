import type { FleetView } from '@/lib/analysis/fleet-view'
import { newestTagOf, seriesOfModule } from '@/lib/analysis/module-series'
import { cached } from '@/lib/common/collections'
import type { Stack } from '@/lib/fleet/model'
import { UNSEEN_REPLACEMENTS } from '@/lib/modules/tag-jump'
import type { Procedure, Step } from '@/lib/planner/plan'
import { buildProcedure } from '@/lib/planner/procedure/procedure'
import { judge } from '../judge'
import type { Target, UpgradeKind } from '../target'
import { compareRefs, formatGoal, identityOf, MODULE_PREFIX, type ModuleGoal, parseGoal, resolveGoal } from './goal'
import { modulesInUse } from './inventory'
import { obstacleToPatch } from './obstacle-to-patch'
import { ModuleFinder } from './occurrences'
import { planModuleUpgrade } from './plan'
import { MODULE_RULES, OWN_RULES } from './rules'
import { ModuleStepChecker } from './step-checker'
import { moduleUpgradeOf } from './upgrade'

export const moduleUpgrades: UpgradeKind = {
  parse: (text) => (text.startsWith(MODULE_PREFIX) ? moduleTarget(parseGoal(text)) : null),
  rules: OWN_RULES,
  inventory: modulesInUse,
}

export function moduleTarget(goal: ModuleGoal): Target {
  const finders = new WeakMap<FleetView, ModuleFinder>()
  const finderFor = (view: FleetView): ModuleFinder => cached(finders, view, () => new ModuleFinder(view, goal))
  return {
    text: formatGoal(goal),
    label: `${identityOf(goal).replace(/^[\w-]+(\.[\w-]+)+(:\d+)?\//, '')} ${goal.tag}`,
    version: goal.tag,
    binary: null,
    resolve: (view) => moduleTarget(resolveGoal(view, goal)),
    assess(view, facts) {
      const upgrade = moduleUpgradeOf(finderFor(view), facts)
      return upgrade && judge(upgrade, MODULE_RULES)
    },
    notices: (view) => [...noticeOfRemoval(view, goal), UNSEEN_REPLACEMENTS],
    plan: (assessment) => planModuleUpgrade(assessment, finderFor(assessment.view)),
    stepChecker: (view, plan) => new ModuleStepChecker(finderFor(view), plan),
    obstacleToPatch: (view, step) => obstacleToPatch(finderFor(view), step),
    procedure: procedureOf,
    compareVersions: (a, b) => compareRefs(goal, a, b),
  }
}

/** `latest` is the last tag that has the module, which is easily taken for the repo's latest. */
function noticeOfRemoval(view: FleetView, goal: ModuleGoal): string[] {
  const { repo, subdir } = goal
  if (subdir === null) return []
  const last = newestTagOf(view, repo, subdir)
  const newest = view.modules.tagsOf(repo).newestIn(seriesOfModule(view, repo, subdir))
  return last === newest ? [] : [`${last} is the last tag that has ${identityOf(goal)}. The repo is at ${newest}.`]
}

function procedureOf(stack: Stack, { purpose, group }: Step): Procedure {
  return buildProcedure(stack, {
    before: null,
    after: null,
    isGrouped: group !== null,
    expectsChanges: true,
    applyNote:
      purpose === 'required-stop'
        ? 'Do so even if the plan only moves objects: the next tag needs them at their new addresses.'
        : 'Stop first if the plan destroys or replaces anything that you did not expect.',
  })
}
