import { formatNumber, plural } from '@/lib/common/text'
import type { Verdict } from '@/lib/upgrades/verdicts'
import { type Box, releaseShares, troublesOf } from './scene'
import type { EdgeHealth, EdgeKind, Graph, GraphEdge, GraphNode, Outcome } from './types'

export const UNKNOWN_RELEASE = 'unknown'

export const KIND_WORDS: Record<EdgeKind, { label: string; meaning: string }> = {
  'remote-state': { label: 'Remote state', meaning: 'The reader’s own binary parses the state, so versions matter.' },
  dependency: {
    label: 'Dependency',
    meaning: 'Terragrunt hands over the outputs, so versions normally do not matter.',
  },
  probable: { label: 'Probable read', meaning: 'The read is only partly known, and no other known state fits it.' },
}

export const HEALTH_WORDS: Record<EdgeHealth, { label: string; meaning: string }> = {
  ok: { label: 'Works', meaning: 'It works today, and blocks no upgrade.' },
  unknown: { label: 'Unknown', meaning: 'There is too little evidence to say whether it works today.' },
  blocking: {
    label: 'Blocks an upgrade',
    meaning: 'It works today, and would fail if only one of the two stacks were upgraded to the target.',
  },
  broken: { label: 'Broken today', meaning: 'The reader cannot read this state now.' },
}

export const OUTCOME_WORDS: Record<Outcome, string> = {
  breaks: 'breaks',
  'stays-broken': 'stays broken',
  unreadable: 'cannot be read',
  'may-break': 'may break',
}

export function verdictWord(verdict: Verdict | null): string {
  return verdict?.replace('-', ' ') ?? 'partner'
}

/** "1.5.7, blocked" */
export function describeNode({ release, verdict }: GraphNode): string {
  return `${release ?? 'version unknown'}, ${verdictWord(verdict)}`
}

/** "Remote state, broken today" */
export function describeEdge({ kind, health }: GraphEdge): string {
  return health === 'ok' || kind === 'probable'
    ? KIND_WORDS[kind].label
    : `${KIND_WORDS[kind].label}, ${HEALTH_WORDS[health].label.toLowerCase()}`
}

/** "12 stacks", "10 on 1.5.7", "2 on 1.9.8", "1 blocked": what a group's bar and marks show. */
export function describeGroup(graph: Graph, box: Box): string[] {
  const { blocked, broken } = troublesOf(graph, box)
  const partners = box.nodes.filter((index) => graph.nodes[index]?.verdict === null).length
  return [
    partners < box.nodes.length && plural(box.nodes.length - partners, 'stack'),
    partners > 0 && plural(partners, 'partner'),
    ...releaseShares(graph, box.nodes).map(
      ({ release, count }) => `${formatNumber(count)} on ${release ?? 'an unknown version'}`,
    ),
    blocked > 0 && `${formatNumber(blocked)} blocked`,
    broken > 0 && `${plural(broken, 'broken read')} inside`,
  ].filter((part) => part !== false)
}

/** What an exported diagram writes on an edge that is not simply working. */
export function edgeLabel(kind: EdgeKind, health: EdgeHealth): string {
  return (kind === 'probable' ? KIND_WORDS[kind] : HEALTH_WORDS[health]).label.toLowerCase()
}
