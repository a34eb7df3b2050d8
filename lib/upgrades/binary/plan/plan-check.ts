import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Read, Reader, StackFacts } from '@/lib/analysis/stack-facts'
import { eitherOf, type StateFeatures } from '@/lib/analysis/state-features'
import { hasReached } from '@/lib/analysis/versions'
import { groupBy } from '@/lib/common/collections'
import { holdOn } from '@/lib/planner/holds'
import type { Plan, Step } from '@/lib/planner/plan'
import { STOPS } from '@/lib/terraform/compatibility/boundaries'
import { READ_RULES } from '@/lib/terraform/compatibility/state-reads'
import { formatRelease, type Release, releaseFrom, seriesOf } from '@/lib/terraform/version'
import { needsProviderRewrite, refusesProviders } from '../rules/legacy-providers'
import { blockingConstraints } from '../rules/required-version'

const MAX_NAMED_CONSTRAINTS = 3

/** Simulates the remaining steps of a saved plan on today's fleet, and says what would go wrong. */
export class PlanCheck {
  private readonly releases = new Map<Reader, Release>()
  private readonly states = new Map<StackFacts, StateFeatures>()
  private readonly stepsByStack: Map<string, Step[]>

  constructor(
    private readonly view: FleetView,
    { waves }: Plan,
  ) {
    this.stepsByStack = groupBy(
      waves.flatMap(({ steps }) => steps),
      ({ stack }) => stack,
    )
  }

  upgradePartner(name: string, to: Release): void {
    const partner = this.view.partners.find((candidate) => candidate.name === name)
    if (partner && !hasReached(partner.versions.effective, to)) this.releases.set(partner, to)
  }

  /** Returns the warnings for each step. */
  takeWave(steps: readonly Step[]): Map<Step, string[]> {
    const upgrades = new Map<StackFacts, Step>()
    for (const step of steps) {
      const facts = this.view.byId.get(step.stack)
      if (facts) upgrades.set(facts, step)
    }
    const warnings = new Map<Step, string[]>()
    for (const [facts, step] of upgrades) {
      warnings.set(step, [...this.brokenReads(facts, step, upgrades), ...this.ownFaults(facts, step)])
    }
    for (const [facts, step] of upgrades) {
      this.states.set(facts, this.stateAfter(facts, step))
      this.releases.set(facts, releaseFrom(step.to))
    }
    return warnings
  }

  /**
   * For a step whose pin is already changed: the readers that have not been upgraded yet, and that its apply would
   * break.
   */
  brokenIfAppliedNow({ stack, to }: Step): string[] {
    const facts = this.view.byId.get(stack)
    const state = facts?.mayWrite(releaseFrom(to))
    if (!facts || !state) return []
    return facts.readers.flatMap((read) => {
      const failure = this.failure(read, read.reader.versions.effective, state)
      return failure
        ? [`Its pin was raised too early. \`${read.reader.name}\` reads this state and is still on ${failure}.`]
        : []
    })
  }

  private failure(read: Read, release: Release | null | undefined, state: StateFeatures): string | null {
    const rule = release && read.failureOn(release, state)?.rule
    if (!rule || read.producerWaiver) return null
    return `${formatRelease(release)}, which would fail on ${READ_RULES[rule].cause}`
  }

  private stateAfter(facts: StackFacts, step: Step): StateFeatures {
    const written = facts.mayWrite(releaseFrom(step.to))
    return eitherOf(this.states.get(facts) ?? facts.stored ?? written, written)
  }

  private brokenReads(facts: StackFacts, step: Step, upgrades: Map<StackFacts, Step>): string[] {
    const state = this.stateAfter(facts, step)
    const asProducer = facts.readers.flatMap((read) => {
      const { reader } = read
      const alongside = reader.facts && upgrades.get(reader.facts)
      const isInSameGroup = step.group !== null && alongside?.group === step.group
      const before = isInSameGroup ? null : (this.releases.get(reader) ?? reader.versions.effective)
      const failure =
        this.failure(read, before, state) ?? this.failure(read, alongside && releaseFrom(alongside.to), state)
      return failure ? [`\`${reader.name}\` reads this state and will be on ${failure}.`] : []
    })
    const asReader = facts.producers.flatMap((read) => {
      const stateFeatures = this.states.get(read.producer) ?? read.producer.stored
      const rule = stateFeatures && read.failureOn(releaseFrom(step.to), stateFeatures)?.rule
      if (!rule || read.readerWaiver || read.producerWaiver) return []
      return [`${step.to} could not read \`${read.producer.name}\`, whose state will have ${READ_RULES[rule].cause}.`]
    })
    return [...asProducer, ...asReader]
  }

  private ownFaults(facts: StackFacts, step: Step): string[] {
    const to = releaseFrom(step.to)
    const soFar = (this.stepsByStack.get(facts.id) ?? []).filter(({ wave }) => wave <= step.wave)
    const changedFiles = soFar.flatMap(({ actions }) => actions.map(({ evidence }) => evidence?.file))
    const unforeseen = blockingConstraints(facts, to).filter(
      ({ use, evidence }) => !changedFiles.includes((use?.evidence ?? evidence).file),
    )
    const hasLegacy = refusesProviders(facts, to) && needsProviderRewrite(facts, to)
    const rewrites = soFar.some(
      ({ to, replacesProviders }) => replacesProviders ?? seriesOf(to) === STOPS.rewriteProviders,
    )
    const jumped =
      facts.versions.pinned === to && !soFar.some(({ isPinAhead }) => isPinAhead) && !step.replacesProviders
    const ownState = facts.failureOnOwnState(to)?.rule
    const destroys = this.view.replays
      .ofCurrentCode(facts, to)
      ?.destroyed.some(({ address }) => !facts.waiverFor('pending-destroy', [], [address]))
    const hold = holdOn(this.view, facts)
    return [
      ...unforeseen
        .slice(0, MAX_NAMED_CONSTRAINTS)
        .map(
          ({ text, evidence }) =>
            `The constraint "${text}" in \`${evidence.file}\` does not allow ${step.to}, and no action of the plan changes it.`,
        ),
      hasLegacy &&
        (!rewrites || jumped) &&
        `Its state shows no apply on 0.13, and ${step.to} cannot load it without one.`,
      ownState && `${step.to} can no longer load its state, which has ${READ_RULES[ownState].cause}.`,
      destroys && 'Its current code would destroy objects. Read its `pending-destroy` finding before applying.',
      hold && `Since the plan was saved, this has changed: ${hold}.`,
    ].filter((warning) => typeof warning === 'string')
  }
}
