import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { cached, required } from '@/lib/common/collections'
import type { Step } from '@/lib/planner/plan'
import type { StepChecker, StepStatus } from '@/lib/planner/progress'
import type { Finding } from '../finding'
import { judge, type StackAssessment } from '../judge'
import type { Severity } from '../verdicts'
import { PROVIDER_RULES } from './rules'
import type { UpgradeOf } from './upgrade'

/** A state does not record the versions of its providers, so the code alone ticks a step off. */
export function providerStepChecker(view: FleetView, upgradeOf: UpgradeOf): StepChecker {
  const assessments = new Map<StackFacts, StackAssessment | null>()
  const assess = (facts: StackFacts): StackAssessment | null =>
    cached(assessments, facts, () => {
      const upgrade = upgradeOf(facts)
      return upgrade && judge(upgrade, PROVIDER_RULES)
    })
  const findingsOf = (facts: StackFacts, wanted: Severity): Finding[] =>
    assess(facts)?.findings.filter(({ severity }) => severity === wanted) ?? []
  const blockersOf = (step: Step): Finding[] => findingsOf(required(view.byId.get(step.stack)), 'blocker')

  function statusOf(step: Step, facts: StackFacts): StepStatus {
    const today = assess(facts)
    // It no longer uses the provider.
    if (!today) return 'pinned'
    return today.hasReachedTarget && blockersOf(step).every(({ rule }) => rule === 'provider-state') ? 'pinned' : 'todo'
  }

  return {
    statusOf,
    isPinEnough: (_, facts) => (assess(facts)?.verdict ?? 'done') === 'done',
    gapsOf: (facts) => findingsOf(facts, 'gap'),
    isBehind: (facts) => !!upgradeOf(facts)?.use && !assess(facts)?.hasReachedTarget,
    takeWave: (_, steps) =>
      new Map(
        steps.map((step) => {
          const unplanned = blockersOf(step).filter((finding) => !isPlanned(finding, step))
          return [step, unplanned.map(({ message }) => message)]
        }),
      ),
    brokenIfAppliedNow: (step) => blockersOf(step).map(({ message, remedy }) => `${message} ${remedy}`),
  }
}

/** Whether one of the step's actions clears the blocker. Any other came after the plan was made. */
function isPlanned({ message, fix }: Finding, { actions }: Step): boolean {
  return actions.some((action) => {
    switch (action.kind) {
      case 'module':
        return fix?.kind === 'upgrade-module-for-provider' && fix.module.split('//')[0] === action.repo
      case 'provider-constraint':
        if (fix?.kind === 'change-constraint') return fix.at.file === action.evidence?.file
        return (
          (fix?.kind === 'resolve-provider-conflict' || fix?.kind === 'fit-locked-provider') &&
          fix.source === action.source
        )
      default:
        return action.text.startsWith(message)
    }
  })
}
