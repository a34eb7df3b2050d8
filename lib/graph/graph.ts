import type { EdgeStatus, Read, Reader } from '@/lib/analysis'
import { append, cached, required, unique } from '@/lib/common/collections'
import type { Stack } from '@/lib/fleet/model'
import { formatRelease, releaseFrom } from '@/lib/terraform/version'
import { type Assessment, planFor, type Target } from '@/lib/upgrades'
import { subgraph } from './subgraph'
import type { EdgeKind, Graph, GraphEdge, GraphNode } from './types'

/** An edge of the fleet, or a partner's read. Its ends are ids. */
interface Relation {
  consumer: string
  producer: string
  kind: EdgeKind
  status: EdgeStatus
  read: Read | null
}

const graphs = new WeakMap<Assessment, Graph>()
const releases = new WeakMap<Assessment, string[]>()

/** The whole fleet or, given ids, those stacks with the partners that read them. Do not modify the result. */
export function graphOf(assessment: Assessment, stackIds?: Iterable<string>): Graph {
  const whole = cached(graphs, assessment, () => buildGraph(assessment))
  if (!stackIds) return whole
  const wanted = new Set(stackIds)
  const kept = new Set(whole.nodes.flatMap(({ id }, index) => (wanted.has(id) ? [index] : [])))
  for (const { consumer, producer } of whole.edges) {
    if (kept.has(producer) && whole.nodes[consumer]?.verdict === null) kept.add(consumer)
  }
  const part = subgraph(whole, kept)
  return { ...part, nodes: withOutsideReads(part.nodes, relationsOf(assessment)) }
}

function withOutsideReads(nodes: readonly GraphNode[], relations: readonly Relation[]): GraphNode[] {
  const outside = new Map(nodes.map(({ id }) => [id, { producers: 0, readers: 0 }]))
  for (const relation of relations) {
    const [consumer, producer] = [outside.get(relation.consumer), outside.get(relation.producer)]
    if (consumer && !producer) consumer.producers++
    if (producer && !consumer) producer.readers++
  }
  return nodes.map((node) => {
    const counts = required(outside.get(node.id))
    return counts.producers + counts.readers > 0 ? { ...node, outside: counts } : node
  })
}

/** Every release in use, in the plan or aimed at, oldest first. Pass it to `versionScale`, and colours agree everywhere. */
export function releasesOf(assessment: Assessment): string[] {
  return cached(releases, assessment, () => {
    const { view, stacks, target } = assessment
    const inUse = [
      ...stacks.map(({ current }) => current),
      ...view.partners.map((one) => versionOfPartner(one, target)),
    ]
    const planned = planFor(assessment).waves.flatMap(({ steps, requests }) => [...steps, ...requests])
    const versions = [...inUse.filter((version) => version !== null), target.version, ...planned.map(({ to }) => to)]
    return unique(versions).sort(target.compareVersions)
  })
}

/** Of a partner, only the binary is known. */
function versionOfPartner({ versions: { release } }: Reader, target: Target): string | null {
  return target.binary && release && formatRelease(release)
}

function buildGraph(assessment: Assessment): Graph {
  const { view, stacks, target } = assessment
  const steps = stepsByNode(assessment)
  const common = (
    { id, name }: Reader,
    release: string | null,
  ): Pick<GraphNode, 'id' | 'name' | 'release' | 'steps'> => ({
    id,
    name,
    release,
    steps: steps.get(id) ?? [],
  })
  const nodes: GraphNode[] = [
    ...stacks.map(({ facts, current, verdict }) => ({
      ...common(facts, current),
      verdict,
      ...placeOf(facts.stack),
    })),
    ...view.partners.map((partner) => ({
      ...common(partner, versionOfPartner(partner, target)),
      verdict: null,
      source: 'Partners',
      folder: '',
    })),
  ]
  const indexes = new Map(nodes.map(({ id }, index) => [id, index]))
  const blocking = blockingRelations(assessment)
  const relations = relationsOf(assessment)
  const edges = relations.flatMap((relation): GraphEdge[] => {
    const [consumer, producer] = [indexes.get(relation.consumer), indexes.get(relation.producer)]
    if (consumer === undefined || producer === undefined) return []
    const { kind, status } = relation
    const blocks = blocking.has(relationKey(kind, relation.consumer, relation.producer))
    const health = blocks && status !== 'broken' ? 'blocking' : status
    const isTroubled = health === 'blocking' || health === 'broken'
    const fixedIn = isTroubled ? fixingWave(assessment, relation, steps.get(relation.consumer) ?? []) : null
    return [{ consumer, producer, kind, health, fixedIn }]
  })
  return {
    target: target.text,
    targetVersions: unique(stacks.filter(({ hasReachedTarget }) => !hasReachedTarget).map(({ version }) => version)),
    releases: releasesOf(assessment),
    waves: planFor(assessment).waves.at(-1)?.number ?? 0,
    // A provider or a module target leaves out the stacks that do not use it.
    nodes: withOutsideReads(nodes, relations),
    edges,
  }
}

function placeOf({ name, code, location }: Stack): Pick<GraphNode, 'source' | 'folder'> {
  const parentOf = (path: string): string => path.split('/').slice(0, -1).join('/')
  if (code) return { source: code.repo, folder: parentOf(code.path) }
  // A key usually ends in a generic name such as terraform.tfstate, so its folder stands for the stack.
  const path = location?.key.replace(/\/(terraform|tofu|default)\.tfstate$/, '') ?? name
  return { source: `s3://${location?.bucket ?? ''}`, folder: parentOf(path) }
}

function stepsByNode(assessment: Assessment): Map<string, GraphNode['steps']> {
  const byNode = new Map<string, GraphNode['steps']>()
  for (const { number: wave, requests, steps } of planFor(assessment).waves) {
    for (const { partner, to } of requests) append(byNode, `partner:${partner}`, { wave, to })
    for (const { stack, to } of steps) append(byNode, stack, { wave, to })
  }
  return byNode
}

function relationsOf({ view }: Assessment): Relation[] {
  const partnerReads = view.stackFacts.flatMap((facts) => facts.partnerReads)
  return [
    ...view.edges,
    ...view.probableEdges.map((edge): Relation => ({ ...edge, kind: 'probable' })),
    ...partnerReads.map((read): Relation => ({
      consumer: read.reader.id,
      producer: read.producer.id,
      kind: 'remote-state',
      status: read.status,
      read,
    })),
  ]
}

function relationKey(kind: EdgeKind, consumer: string, producer: string): string {
  return `${kind}\n${consumer}\n${producer}`
}

/** Taken from the findings, so that an edge blocks exactly when a verdict says so, waivers included. */
function blockingRelations({ stacks }: Assessment): Set<string> {
  const keys = new Set<string>()
  for (const { facts, findings } of stacks) {
    for (const { rule, severity, related } of findings) {
      const [other] = related
      if (severity !== 'blocker' || other === undefined) continue
      if (rule === 'reader-breaks') keys.add(relationKey('remote-state', other, facts.id))
      if (rule === 'producer-unreadable') keys.add(relationKey('remote-state', facts.id, other))
      // This rule reports on both the reader and the producer. Terragrunt rejects cycles, so only one of the two edges
      // exists.
      if (rule === 'dependency-outputs')
        keys.add(relationKey('dependency', other, facts.id)).add(relationKey('dependency', facts.id, other))
    }
  }
  return keys
}

function fixingWave(
  { byId, target }: Assessment,
  { producer, read }: Relation,
  steps: GraphNode['steps'],
): number | null {
  const assessed = byId.get(producer)
  if (!assessed || !read || !target.binary) return null
  const states = [assessed.facts.stored, assessed.facts.writes(assessed.destination)]
  const fixing = steps.find(({ to }) => states.every((state) => !state || !read.failureOn(releaseFrom(to), state)))
  return fixing?.wave ?? null
}
