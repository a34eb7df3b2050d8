import fc from 'fast-check'
import { unique } from '@/lib/common/collections'
import type { Graph, GraphEdge, GraphNode } from '@/lib/graph/types'
import { parseTarget } from '@/lib/upgrades/kinds'

export type Read = [consumer: string, producer: string, more?: Partial<GraphEdge>]

/** A graph in the repo `live`, where a node's id is its name, and its folder is what comes before the last slash. */
export function graphWith(given: (string | (Partial<GraphNode> & { name: string }))[], reads: Read[] = []): Graph {
  const nodes = given
    .map((node) => (typeof node === 'string' ? { name: node } : node))
    .map((node): GraphNode => ({
      id: node.name,
      release: '1.5.7',
      verdict: 'ready',
      source: 'live',
      folder: node.name.split('/').slice(0, -1).join('/'),
      steps: [],
      ...node,
    }))
  const indexes = new Map(nodes.map(({ id }, index) => [id, index]))
  return {
    target: '1.9.8',
    targetVersions: ['1.9.8'],
    releases: unique(['1.9.8', ...nodes.flatMap(({ release }) => release ?? [])]).sort(
      parseTarget('1.9.8').compareVersions,
    ),
    waves: Math.max(0, ...nodes.flatMap(({ steps }) => steps.map(({ wave }) => wave))),
    nodes,
    edges: reads.map(([consumer, producer, more]) => ({
      consumer: indexes.get(consumer)!,
      producer: indexes.get(producer)!,
      kind: 'remote-state',
      health: 'ok',
      fixedIn: null,
      ...more,
    })),
  }
}

export const numbered = (count: number, name: (index: number) => string): string[] =>
  Array.from({ length: count }, (_, index) => name(index))

/** Teams of three environments of ten stacks, where each stack reads the one before it and the first reads a hub. */
export function teamsGraph(teams: number): Graph {
  const names = numbered(
    teams * 30,
    (index) => `team-${Math.floor(index / 30)}/env-${Math.floor(index / 10) % 3}/stack-${index % 10}`,
  )
  return graphWith(
    ['hub', ...names],
    names.map((name, index) => [name, index % 10 === 0 ? 'hub' : names[index - 1]!]),
  )
}

/** Each edge as `consumer -> producer health`. */
export function edgesOf({ nodes, edges }: Graph): string[] {
  return edges
    .map(({ consumer, producer, health }) => `${nodes[consumer]!.name} -> ${nodes[producer]!.name} ${health}`)
    .sort()
}

/** 600 stacks in folders of equal size, each of which reads two others chosen by a seeded generator. */
export function tangledGraph(folders: number, nesting = (folder: number) => `team-${folder}`): Graph {
  const names = numbered(600, (index) => `${nesting(index % folders)}/stack-${Math.floor(index / folders)}`)
  const picks = fc.sample(fc.noBias(fc.nat(599)), { seed: folders, numRuns: 1200 })
  return graphWith(
    names,
    picks.flatMap((pick, index): Read[] => (pick === index >> 1 ? [] : [[names[index >> 1]!, names[pick]!]])),
  )
}
