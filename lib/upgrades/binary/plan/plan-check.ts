import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Profile, Read, Reader } from '@/lib/analysis/stack-facts'
import { eitherOf, type StateTraits } from '@/lib/analysis/state-features'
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

/** Carries out what is left of a saved plan on today's fleet, on paper, and says what would go wrong. */
export class Trial {
  private readonly releases = new Map<Reader, Release>()
  private readonly states = new Map<Profile, StateTraits>()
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

  movePartner(name: string, to: Release): void {
    const partner = this.view.partners.find((candidate) => candidate.name === name)
    if (partner && !hasReached(partner.versions.assumed, to)) this.releases.set(partner, to)
  }

  /** Returns the warnings for each step. */
  takeWave(steps: readonly Step[]): Map<Step, string[]> {
    const moves = new Map<Profile, Step>()
    for (const step of steps) {
      const profile = this.view.byId.get(step.stack)
      if (profile) moves.set(profile, step)
    }
    const warnings = new Map<Step, string[]>()
    for (const [profile, step] of moves) {
      warnings.set(step, [...this.brokenReads(profile, step, moves), ...this.ownFaults(profile, step)])
    }
    for (const [profile, step] of moves) {
      this.states.set(profile, this.stateAfter(profile, step))
      this.releases.set(profile, releaseFrom(step.to))
    }
    return warnings
  }

  /** For a step whose pin is in place: the readers that have not yet moved out of its way. */
  brokenIfAppliedNow({ stack, to }: Step): string[] {
    const profile = this.view.byId.get(stack)
    const state = profile?.mayWrite(releaseFrom(to))
    if (!profile || !state) return []
    return profile.readers.flatMap((read) => {
      const failure = this.failure(read, read.reader.versions.assumed, state)
      return failure
        ? [`It is pinned too early. \`${read.reader.name}\` reads this state and is still on ${failure}.`]
        : []
    })
  }

  private failure(read: Read, release: Release | null | undefined, state: StateTraits): string | null {
    const rule = release && read.failureOn(release, state)?.rule
    if (!rule || read.producerWaiver) return null
    return `${formatRelease(release)}, which would fail on ${READ_RULES[rule].cause}`
  }

  private stateAfter(profile: Profile, step: Step): StateTraits {
    const written = profile.mayWrite(releaseFrom(step.to))
    return eitherOf(this.states.get(profile) ?? profile.stored ?? written, written)
  }

  private brokenReads(profile: Profile, step: Step, moves: Map<Profile, Step>): string[] {
    const state = this.stateAfter(profile, step)
    const asProducer = profile.readers.flatMap((read) => {
      const { reader } = read
      const alongside = reader.profile && moves.get(reader.profile)
      const isGroupMate = step.group !== null && alongside?.group === step.group
      const before = isGroupMate ? null : (this.releases.get(reader) ?? reader.versions.assumed)
      const failure =
        this.failure(read, before, state) ?? this.failure(read, alongside && releaseFrom(alongside.to), state)
      return failure ? [`\`${reader.name}\` reads this state and will be on ${failure}.`] : []
    })
    const asReader = profile.producers.flatMap((read) => {
      const traits = this.states.get(read.producer) ?? read.producer.stored
      const rule = traits && read.failureOn(releaseFrom(step.to), traits)?.rule
      if (!rule || read.readerWaiver || read.producerWaiver) return []
      return [`${step.to} could not read \`${read.producer.name}\`, whose state will have ${READ_RULES[rule].cause}.`]
    })
    return [...asProducer, ...asReader]
  }

  private ownFaults(profile: Profile, step: Step): string[] {
    const to = releaseFrom(step.to)
    const soFar = (this.stepsByStack.get(profile.id) ?? []).filter(({ wave }) => wave <= step.wave)
    const changedFiles = soFar.flatMap(({ actions }) => actions.map(({ evidence }) => evidence?.file))
    const unforeseen = blockingConstraints(profile, to).filter(
      ({ use, evidence }) => !changedFiles.includes((use?.evidence ?? evidence).file),
    )
    const hasLegacy = refusesProviders(profile, to) && needsProviderRewrite(profile, to)
    const rewrites = soFar.some(
      ({ to, replacesProviders }) => replacesProviders ?? seriesOf(to) === STOPS.rewriteProviders,
    )
    const jumped =
      profile.versions.pinned === to && !soFar.some(({ isPinAhead }) => isPinAhead) && !step.replacesProviders
    const ownState = profile.failureOnOwnState(to)?.rule
    const destroys = this.view.replays
      .ofCurrentCode(profile, to)
      ?.destroyed.some(({ address }) => !profile.waiverFor('pending-destroy', [], [address]))
    const hold = holdOn(this.view, profile)
    return [
      ...unforeseen
        .slice(0, MAX_NAMED_CONSTRAINTS)
        .map(
          ({ text, evidence }) =>
            `The constraint "${text}" in \`${evidence.file}\` refuses ${step.to}, and no action of the plan changes it.`,
        ),
      hasLegacy && (!rewrites || jumped) && `Its state shows no apply on 0.13, without which ${step.to} refuses it.`,
      ownState && `${step.to} can no longer load its state, which has ${READ_RULES[ownState].cause}.`,
      destroys && 'Its current code would destroy objects. Read its `pending-destroy` finding before applying.',
      hold && `The plan did not foresee that ${hold}.`,
    ].filter((warning) => typeof warning === 'string')
  }
}
