import type { Verdict } from '@/lib/upgrades/verdicts'

/** Plain data, enough to draw a fleet. Releases are written as on the command line: `1.9.8` or `tofu-1.9.1`. */
export interface Graph {
  target: string
  /** The target as a node's `release` spells it: one version, or one for each tool. */
  targetVersions: string[]
  /** What the colour scale spans. It is the same for every part of one fleet. */
  releases: string[]
  /** How many waves the plan has. */
  waves: number
  nodes: GraphNode[]
  edges: GraphEdge[]
}

export interface GraphNode {
  /** A stack's id, or `partner:NAME`. */
  id: string
  name: string
  release: string | null
  /** Null for a partner, which gets no verdict. */
  verdict: Verdict | null
  /** Its repo, or `s3://BUCKET` for state without code. */
  source: string
  /** The folder above it in the source; '' at the top. */
  folder: string
  /** Its steps in the plan, in order. */
  steps: { wave: number; to: string }[]
  /** How many of its reads have their other end outside the graph, if any do. */
  outside?: { producers: number; readers: number }
}

/** `probable` is a read of remote state whose producer is not certain. */
export type EdgeKind = 'remote-state' | 'dependency' | 'probable'

export const EDGE_KINDS: readonly EdgeKind[] = ['remote-state', 'dependency', 'probable']

/** `broken` fails today. `blocking` works today, and would fail if only one of its two stacks were upgraded. */
export type EdgeHealth = 'ok' | 'unknown' | 'blocking' | 'broken'

/** From the best to the worst. */
export const EDGE_HEALTHS: readonly EdgeHealth[] = ['ok', 'unknown', 'blocking', 'broken']

export interface GraphEdge {
  /** Indexes into `nodes`. */
  consumer: number
  producer: number
  kind: EdgeKind
  health: EdgeHealth
  /**
   * For a broken or blocking edge: the wave after which its reader can read the producer, before and after its upgrade.
   */
  fixedIn: number | null
}

/**
 * From the worst. `unreadable` is said of a producer that the upgraded stack could not read, and the rest of readers.
 */
export const OUTCOMES = ['breaks', 'stays-broken', 'unreadable', 'may-break'] as const
export type Outcome = (typeof OUTCOMES)[number]

export interface Impact {
  /** A stack's id, or `partner:NAME`. */
  id: string
  outcome: Outcome
  /** The finding behind it. Of a long list, only the first have one. */
  message: string | null
}

export interface WhatIf {
  /** The target or, for a stack that has reached it, the version that it runs. */
  to: string
  /** The worst first, and one for each stack. */
  impacts: Impact[]
  /** Missing evidence that could hide more. */
  doubts: string[]
}

/** What flows along one edge. Its ends are ids. */
export interface Flow {
  consumer: string
  producer: string
  kind: EdgeKind
  /** The producer's outputs that the consumer uses. */
  outputs: string[]
  /** Those of them that the producer does not have. */
  missing: string[]
  /** False if the consumer may use others. */
  isComplete: boolean
}
