import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import type { Stack } from '@/lib/fleet/model'
import type { Plan, Procedure, Step } from '@/lib/planner/plan'
import type { StepChecker } from '@/lib/planner/progress'
import type { Release } from '@/lib/terraform/version'
import type { StackAssessment } from './judge'
import type { RuleDescription } from './rule'
import type { Upgradable } from './upgradable'

/**
 * What a fleet is to be upgraded to. Pages, reports and saved migrations use only this interface, so they work for
 * every kind of target. Its methods take and give versions as text, spelled as in `version`.
 */
export interface Target {
  /** As on the command line and in a saved plan: `1.9.8` or `tofu-1.9.1`. */
  readonly text: string
  /** For a heading: "Terraform 1.9.8". */
  readonly label: string
  /** As the steps of a plan spell it. */
  readonly version: string
  /** Null when the upgrade leaves each stack's binary as it is. */
  readonly binary: Release | null
  /** A scan for this target alone asks the registries for providers' releases only if this is set. */
  readonly usesProviderReleases?: true
  /** For a target such as `aws@latest`, whose version depends on the fleet: the one that it stands for there. */
  resolve?(view: FleetView): Target
  /** The verdict for upgrading this stack alone. Null if it does not use what the target names. */
  assess(view: FleetView, facts: StackFacts): StackAssessment | null
  /** What holds for the whole fleet, said once. */
  notices(view: FleetView): string[]
  plan(assessment: Assessment): Plan
  stepChecker(view: FleetView, plan: Plan): StepChecker
  /** Why a step's edits must not be written into a patch for today's fleet, in sentences. */
  obstacleToPatch?(view: FleetView, step: Step): string | null
  procedure(stack: Stack, step: Step): Procedure
  compareVersions(a: string, b: string): number
}

export interface UpgradeKind {
  /** Null for text that names a target of another kind. A wrong one of this kind is a `UserError`. */
  parse(text: string): Target | null
  rules: readonly RuleDescription[]
  /** What the fleet uses of this kind. */
  inventory(view: FleetView): Upgradable[]
}

export interface Assessment {
  view: FleetView
  target: Target
  /** Sorted by name. */
  stacks: StackAssessment[]
  byId: ReadonlyMap<string, StackAssessment>
  /** What holds for the whole fleet, said once. */
  notices: string[]
}
