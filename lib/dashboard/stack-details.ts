import type { EdgeStatus, FleetView, JudgedEdge, StackFacts, Versions } from '@/lib/analysis'
import { compareText, groupBy } from '@/lib/common/collections'
import type { RuleId } from '@/lib/config/rule-ids'
import { inRepo } from '@/lib/fleet/evidence'
import type { Edge, FileEvidence, Problem, StackCode } from '@/lib/fleet/model'
import type { Step } from '@/lib/planner'
import type { StackEvent } from '@/lib/store/history'
import type { Pin } from '@/lib/terraform/pins/pin'
import { compareReleases, formatRelease, type Release } from '@/lib/terraform/version'
import { type Assessment, type Finding, planFor, type StackAssessment } from '@/lib/upgrades'
import type { Severity } from '@/lib/upgrades/verdicts'
import { memoize } from './memo'

export interface FindingGroup {
  /** Unique within a stack, and fit for a URL. */
  key: string
  rule: RuleId
  severity: Severity
  findings: Finding[]
}

export interface Route {
  steps: Step[]
  /** Why the plan does not take it to the target. */
  whyUnplanned: string | null
}

export interface Neighbour {
  /** A stack's id, or `partner:NAME`. */
  id: string
  name: string
  relation: 'reader' | 'producer'
  kind: JudgedEdge['kind'] | 'probable'
  release: Release | null
  /** `blocking` works today, and blocks this stack's upgrade. For `doubtful`, a gap hides whether it does. */
  status: EdgeStatus | 'blocking' | 'doubtful'
  seenIn: string[]
}

const WORST_FIRST: Neighbour['status'][] = ['broken', 'blocking', 'doubtful', 'unknown', 'ok']

/** In the findings' order. A hub has one finding for each of its readers, so they are shown by rule. */
export function findingGroups({ findings }: StackAssessment): FindingGroup[] {
  return [...groupBy(findings, ({ rule, severity }) => `${rule}-${severity}`)].flatMap(([key, alike]) =>
    alike[0] ? [{ key, rule: alike[0].rule, severity: alike[0].severity, findings: alike }] : [],
  )
}

const stepsByStack = memoize((assessment: Assessment) =>
  groupBy(
    planFor(assessment).waves.flatMap(({ steps }) => steps),
    ({ stack }) => stack,
  ),
)

export function plannedRoute(assessment: Assessment, id: string): Route {
  return {
    steps: stepsByStack(assessment).get(id) ?? [],
    whyUnplanned: planFor(assessment).unplanned.find(({ stack }) => stack === id)?.reason ?? null,
  }
}

/** Its readers, partners included, and its producers. Those in trouble come first. */
export function neighboursOf(view: FleetView, { facts, findings }: StackAssessment): Neighbour[] {
  const namedBy = (wanted: RuleId): Set<string> =>
    new Set(
      findings.flatMap(({ rule, severity, related }) => (rule === wanted && severity === 'blocker' ? related : [])),
    )
  const blocking = { reader: namedBy('reader-breaks'), producer: namedBy('producer-unreadable') }
  const blockingDependencies = namedBy('dependency-outputs')

  const doubted = new Set(findings.flatMap(({ severity, related }) => (severity === 'gap' ? related : [])))

  function neighbour(
    relation: Neighbour['relation'],
    id: string,
    { kind, status, seenIn, certainty }: Pick<Neighbour, 'kind' | 'status' | 'seenIn'> & Pick<Edge, 'certainty'>,
  ): Neighbour {
    const other = view.byId.get(id) ?? view.partners.find((partner) => partner.id === id)
    const blocks = status !== 'broken' && (kind === 'dependency' ? blockingDependencies : blocking[relation]).has(id)
    return {
      id,
      name: view.nameOf(id),
      relation,
      kind: certainty ?? kind,
      seenIn,
      release: other?.versions.release ?? null,
      status: blocks ? 'blocking' : status === 'ok' && doubted.has(id) ? 'doubtful' : status,
    }
  }

  return [
    ...view.edgesOf(facts.id, 'producer').map((edge) => neighbour('reader', edge.consumer, edge)),
    ...facts.readers
      .filter(({ edge }) => !edge)
      .map((read) =>
        neighbour('reader', read.reader.id, { kind: 'remote-state', status: read.status, seenIn: ['tfleet.yaml'] }),
      ),
    ...view.edgesOf(facts.id, 'consumer').map((edge) => neighbour('producer', edge.producer, edge)),
  ].sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status) || compareText(a.name, b.name))
}

/** How far the version can be trusted, in a sentence. */
export function explainVersion({ basis, release, stateRelease, confirmed }: Versions): string {
  if (!basis || !release) return 'Neither a pin nor a state names a version.'
  if (basis === 'state')
    return 'Taken from its state, so this is a lower bound: an apply with no changes does not update the state.'
  const stated = basis === 'pin' ? 'Pinned' : 'Attested in tfleet.yaml'
  if (confirmed) return `${stated}, and confirmed by its state.`
  if (!stateRelease) return `${stated}. No state confirms it.`
  return compareReleases(stateRelease, release) > 0
    ? `${stated}, but ${formatRelease(stateRelease)} wrote its state.`
    : `${stated}, and not yet confirmed by its state.`
}

/** Null for a default version from tfleet.yaml, which lies in no repo. */
export function pinEvidence({ repo }: StackCode, pin: Pin): FileEvidence | null {
  if (pin.kind === 'config') return null
  return pin.module ? { ...inRepo(pin.module.repo, pin), module: { ref: pin.module.ref } } : inRepo(repo, pin)
}

export function problemsOf({ fleet }: FleetView, { id }: StackFacts): Problem[] {
  return fleet.problems.filter(({ stacks }) => stacks.includes(id))
}

export function describeEvent({ kind, from, to, stateVersion }: StackEvent): string {
  const on = (version: string | null): string => (version ? `on ${version}` : 'with no known version')
  if (kind === 'first_seen') return `First seen, ${on(to)}`
  if (kind === 'returned') return `Seen again, ${on(to)}`
  if (kind === 'joined') return 'Its code was joined to its state'
  if (kind === 'retired') return `Retired, ${on(from)}`
  if (from !== to) return `Changed from ${from ?? 'an unknown version'} to ${to ?? 'an unknown version'}`
  return stateVersion ? `State written by ${stateVersion}` : 'Its state no longer names a version'
}
