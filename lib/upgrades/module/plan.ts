import { describeUse } from '@/lib/analysis/admission'
import { cached, groupBy, required, unique, uniqueBy } from '@/lib/common/collections'
import type { RuleId } from '@/lib/config/rule-ids'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { describeEvidence } from '@/lib/fleet/evidence'
import type { BreakingChange } from '@/lib/modules/interface-changes'
import { lostIn, warningsOf } from '@/lib/modules/tag-jump'
import type { Action, Plan } from '@/lib/planner/plan'
import type { StackAssessment } from '../judge'
import { planInOrder, type StackRoute } from '../plan-in-order'
import type { Assessment } from '../target'
import { compareRefs } from './goal'
import type { ModuleFinder } from './occurrences'
import { changedDefaultsOf } from './rules/module-default'
import { changesToCall, describeChanges } from './rules/module-interface'
import {
  type CallJump,
  type CallUpgrade,
  jumpOf,
  legsOf,
  linkAt,
  type ModuleUpgrade,
  moduleUpgradeOf,
  oldestOf,
  stopsOf,
} from './upgrade'
import { describeCall } from './wording'

/** Their blockers are cleared by the steps themselves: by a stop, or by a change to the stack's own code. */
export const RULES_THAT_STEPS_CLEAR: readonly RuleId[] = [
  'module-stop',
  'module-interface',
  'module-default',
  'module-call',
]

export function planModuleUpgrade(assessment: Assessment, finder: ModuleFinder): Plan {
  const upgrades = new Map(assessment.stacks.map((stack) => [stack, required(moduleUpgradeOf(finder, stack.facts))]))
  const lines = new SourceLines([...upgrades.values()])
  return planInOrder(assessment, (stack) => {
    const upgrade = required(upgrades.get(stack))
    const obstacle = obstacleOf(stack, upgrade, lines)
    return {
      obstacle,
      steps: obstacle ? [] : stepsOf(finder, stack, upgrade, lines),
      lines: upgrade.calls.filter((call) => call.isBehind && lines.choosesRef(call.use)).map(({ use }) => use.evidence),
    }
  })
}

/** The lines that hold the sources. Stacks that take their ref from one line make the same stops. */
class SourceLines {
  private readonly calls: Map<string, CallUpgrade[]>
  private readonly jumps: Map<string, CallJump[]>
  private readonly stops = new Map<string, string[]>()
  private readonly hasOneRef = new Map<string, boolean>()

  constructor(upgrades: ModuleUpgrade[]) {
    this.calls = groupBy(
      upgrades.flatMap(({ calls }) => calls),
      ({ use }) => lineOf(use),
    )
    this.jumps = groupBy(
      upgrades.flatMap(({ jumps }) => jumps),
      ({ use }) => lineOf(use),
    )
  }

  /** False where its callers are at different refs, and so each gives the ref somewhere else. */
  choosesRef(use: ModuleUse): boolean {
    const line = lineOf(use)
    return cached(this.hasOneRef, line, () =>
      required(this.calls.get(line)).every((call) => call.use.link.ref === use.link.ref),
    )
  }

  legsOf(call: CallJump): CallJump[] {
    const { view, use } = call
    if (!this.choosesRef(use)) return legsOf(call)
    const tags = view.modules.tagsOf(use.link.repo)
    const stops = cached(this.stops, `${lineOf(use)}\n${use.link.repo}`, () =>
      unique(required(this.jumps.get(lineOf(use))).flatMap(stopsOf)).sort(
        (a, b) => tags.positionOf(a) - tags.positionOf(b),
      ),
    )
    return legsOf(call, stops)
  }
}

function lineOf({ evidence }: ModuleUse): string {
  return `${evidence.repo}\n${describeEvidence(evidence)}`
}

/** As a clause. */
function obstacleOf(
  { findings }: StackAssessment,
  { calls, jumps, hasReachedTarget }: ModuleUpgrade,
  lines: SourceLines,
): string | undefined {
  const blockers = findings.filter(({ severity }) => severity === 'blocker')
  const lacksTag = calls.length === 0 || calls.some(({ isBehind, option }) => isBehind && !option)
  const blocker = blockers.find(({ rule }) => hasReachedTarget || !RULES_THAT_STEPS_CLEAR.includes(rule))
  if (blocker) return asClause(blocker.message)
  if (hasReachedTarget) return 'the calls that were read are at the target, but code that was not read may have others'
  if (lacksTag) return asClause(required(findings.find(({ rule }) => rule === 'module-tag')).message)

  // The rules have judged the stack's own stops, but not those that it makes for the sake of another.
  for (const call of jumps) {
    const legs = lines.legsOf(call)
    if (legs.length === stopsOf(call).length + 1) continue
    const lostOn = (way: CallJump[]): number =>
      way.reduce((sum, { jump }) => sum + jump.destroyed.length + jump.atRisk.length + jump.errors.length, 0)
    if (lostOn(legs) > lostOn(legsOf(call)))
      return `it shares \`${describeEvidence(call.use.evidence)}\` with a stack whose stops would destroy objects in this one`
  }
  return undefined
}

function asClause(sentences: string): string {
  return sentences.replace(/^[A-Z](?=[a-z ])/, (letter) => letter.toLowerCase()).replace(/\.$/, '')
}

/** A step for each version at which a call must stop, and a last one that takes every call to its tag. */
function stepsOf(
  finder: ModuleFinder,
  stack: StackAssessment,
  upgrade: ModuleUpgrade,
  lines: SourceLines,
): StackRoute['steps'] {
  const { goal, jumps, current } = upgrade
  const placed = jumps.flatMap((call) => {
    const legs = lines.legsOf(call)
    const versions = versionsAt(finder, legs)
    const edits = editsByHand(call, legs)
    return legs.map((leg, index) => ({
      leg,
      to: required(versions[index]),
      actions: [tagAction(leg), ...required(edits[index])],
    }))
  })
  const corrections = stack.findings
    .filter(({ rule, severity }) => rule === 'module-call' && severity === 'blocker')
    .map(({ message, remedy, evidence: [at] }): Action => ({
      kind: 'code',
      text: `${message} ${remedy}`,
      evidence: at?.kind === 'file' ? at : null,
    }))

  const byVersion = [...groupBy(placed, ({ to }) => to)].sort(([a], [b]) => compareRefs(goal, a, b))
  return byVersion.map(([to, together], index) => ({
    from: byVersion[index - 1]?.[0] ?? required(current),
    to,
    purpose: to === goal.tag ? 'target' : 'required-stop',
    reason:
      to === goal.tag
        ? 'It is behind the target.'
        : 'A tag in between must be applied, or the upgrade would destroy objects.',
    actions: [...together.flatMap(({ actions }) => actions), ...(index === 0 ? corrections : [])],
  }))
}

/** What each leg's step is called. The stops of a module that calls the target's may share a version, and are then numbered. */
function versionsAt(finder: ModuleFinder, legs: CallJump[]): string[] {
  const { goal } = finder
  const versions: string[] = []
  for (const [index, { use, option, occurrences }] of legs.slice(0, -1).entries()) {
    const previous = versions.at(-1) ?? required(oldestOf(goal, occurrences))
    const version = oldestOf(goal, finder.occurrencesAt(linkAt(use, option), option.tree))
    const isBetween =
      version !== null && compareRefs(goal, previous, version) < 0 && compareRefs(goal, version, goal.tag) < 0
    versions.push(isBetween ? version : `${previous.replace(/\+stop\.\d+$/, '')}+stop.${index + 1}`)
  }
  return [...versions, goal.tag]
}

function tagAction(leg: CallJump): Action {
  const { use, jump } = leg
  // What breaks the call has an action of its own.
  const warnings = warningsOf({ ...jump, breaking: [], stops: [] })
  return {
    kind: 'module',
    address: use.address,
    repo: required(use.link.repo),
    from: jump.from,
    to: jump.to,
    evidence: use.evidence,
    text: [
      `Change ${describeUse({ ...use, link: { ...use.link, tag: jump.from } })} to \`${jump.to}\`${use.address ? `, in ${describeCall(use)}` : ''}.`,
      ...warnings,
    ].join(' '),
    timing: 'with',
    via: [],
    awaitsRelease: false,
    destroys: lostIn(jump).length > 0,
    lost: lostIn(jump),
    warnings,
  }
}

/** For each leg, the changes to the call that it is the first to need. */
function editsByHand(call: CallJump, legs: CallJump[]): Action[][] {
  const said = new Set<string>()
  return legs.map((leg) => {
    const changes = [...changesNeededBy(jumpOf(call, leg.option, call.jump.using)), ...changesNeededBy(leg)]
    const fresh = uniqueBy(changes, ({ text }) => text).filter(({ text }) => !said.has(text))
    for (const { text } of fresh) said.add(text)
    if (fresh.length === 0) return []
    return [
      {
        kind: 'code',
        text: `Adapt ${describeCall(call.use)} to \`${leg.option.name}\`: ${describeChanges(fresh)}.`,
        evidence: call.use.evidence,
      },
    ]
  })
}

/** What the stack's own code must follow, unless tfleet.yaml waives it. */
export function changesNeededBy(call: CallJump): BreakingChange[] {
  const { facts } = call
  return [
    ...(facts.waives('module-interface') ? [] : changesToCall(call)),
    ...(facts.waives('module-default') ? [] : changedDefaultsOf(call)),
  ].filter(({ isCertain }) => isCertain)
}
