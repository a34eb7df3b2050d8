import { cached, groupBy, required, unique } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import type { Release } from '@/lib/terraform/version'
import { type PlanNode, type Position, type ReadConstraint, withPinGroups } from './nodes'
import { canAlwaysRead, type PlannedUpgrade, type Positions } from './positions'
import { UsefulUpgrades } from './useful-upgrades'

/**
 * Finds how early each upgrade can be made. In each wave, every goal takes its next required upgrade if it can, and a
 * reader that blocks a producer takes an intermediate upgrade to a release that does not. Most of those turn out to be
 * needless, and `prune` drops them.
 *
 * An upgrade enters a wave only if every reader can read the new state both before and after the wave, and the node's
 * new release can read what its producers hold after the wave. Any subset of the wave is then safe.
 */
export class Simulation {
  private readonly useful: UsefulUpgrades
  private readonly cycleOf = new Map<PlanNode, PlanNode[]>()
  /**
   * Where the last search of a node's readers stopped. A node with many readers is checked in every wave, and need not
   * start over.
   */
  private readonly lastFailures = new Map<PlanNode, Map<Release, number>>()
  /** What has been tried for each pin group in this wave. Its other members need not try that again. */
  private triedByGroup = new Map<PlanNode['pinGroup'], Set<Release>>()
  private chosen = new Map<PlanNode, { to: Release; group: PlanNode[] | null }>()

  /**
   * @param inPlay the goals, and all that can be upgraded among their readers and those readers' readers
   * @param isPatient whether a group that could go only part of the way waits while anything else can be upgraded
   */
  constructor(
    private readonly positions: Positions,
    private readonly goals: ReadonlySet<PlanNode>,
    private readonly upgradable: ReadonlySet<PlanNode>,
    private readonly prefersWaiting: boolean,
  ) {
    this.useful = new UsefulUpgrades(positions, upgradable)
    const readersOf = (node: PlanNode): PlanNode[] =>
      [...node.readers.map(({ reader }) => reader), ...linksInPinGroup(node)].filter((it) => upgradable.has(it))
    for (const cycle of stronglyConnected(upgradable, readersOf)) {
      if (cycle.length > 1) for (const member of cycle) this.cycleOf.set(member, cycle)
    }
  }

  run(): PlannedUpgrade[][] {
    const waves: PlannedUpgrade[][] = []
    // Only a node whose reader was upgraded can have a new option, which keeps long chains linear.
    for (let active = [...this.upgradable]; ;) {
      const wave = this.nextWave(active)
      if (wave.length === 0) return waves
      waves.push(wave)
      const touched = wave.flatMap(({ node }) => [node, ...node.producers.map(({ producer }) => producer)])
      active = withPinGroups(touched).filter((node) => this.upgradable.has(node))
    }
  }

  private nextWave(active: PlanNode[]): PlannedUpgrade[] {
    this.chosen = new Map()
    this.triedByGroup = new Map()
    const waiting = active.filter((node) => !(this.goals.has(node) && this.tryUpgrade(node, this.ownStop(node))))
    const stalled = waiting.filter((node) => !this.tryUpgrade(node, this.helpfulUpgrades(node)))
    const cycles = new Set(stalled.map((node) => this.cycleOf.get(node)))
    for (const cycle of cycles) if (cycle) this.breakDeadlocks(cycle, !this.prefersWaiting)
    if (this.chosen.size === 0) for (const cycle of unique(this.cycleOf.values())) this.breakDeadlocks(cycle, true)
    return [...this.chosen].map(([node, { to, group }]) => this.positions.upgrade(node, to, group))
  }

  private ownStop(node: PlanNode): Release[] {
    const stop = this.positions.nextStop(node)
    return stop && (this.goals.has(node) || this.useful.holdsAnyoneBack(node)) ? [stop] : []
  }

  /**
   * The most helpful first. A stack outside the goals takes one of its own required upgrades only if no smaller one
   * will do.
   */
  private helpfulUpgrades(node: PlanNode): Release[] {
    const intermediates = this.useful.usefulIntermediates(node).reverse()
    return this.goals.has(node) ? intermediates : [...intermediates, ...this.ownStop(node)]
  }

  private tryUpgrade(node: PlanNode, candidates: Release[]): boolean {
    if (node.pinGroup) return this.chosen.has(node) || candidates.some((release) => this.tryPinGroup(node, release))
    const to = candidates.find((release) => this.isReadable(node, release) && this.readsItsProducers(node, release))
    if (to) this.chosen.set(node, { to, group: null })
    return to !== undefined
  }

  private tryPinGroup(node: PlanNode, to: Release): boolean {
    const tried = cached(this.triedByGroup, node.pinGroup, () => new Set<Release>())
    if (tried.has(to)) return false
    tried.add(to)
    const members = this.positions.goingWith(node, to)
    return (
      !!members && !members.some((it) => this.chosen.has(it)) && this.tryGroup(new Map(members.map((it) => [it, to])))
    )
  }

  private positionAfterWave(node: PlanNode): Position {
    const choice = this.chosen.get(node)
    return choice ? this.positions.after(node, choice.to) : this.positions.of(node)
  }

  private readsItsProducers(node: PlanNode, to: Release): boolean {
    const position = this.positions.after(node, to)
    return node.producers.every((constraint) =>
      canAlwaysRead(position, this.positionAfterWave(constraint.producer).stateFeatures, constraint),
    )
  }

  private isReadable(node: PlanNode, to: Release): boolean {
    const { readers } = node
    if (readers.length === 0) return true
    const { stateFeatures } = this.positions.after(node, to)
    const lastFailures = cached(this.lastFailures, node, () => new Map<Release, number>())
    const first = lastFailures.get(to) ?? 0
    for (let offset = 0; offset < readers.length; offset++) {
      const index = (first + offset) % readers.length
      const constraint = required(readers[index])
      if (
        canAlwaysRead(this.positions.of(constraint.reader), stateFeatures, constraint) &&
        canAlwaysRead(this.positionAfterWave(constraint.reader), stateFeatures, constraint)
      )
        continue
      lastFailures.set(to, index)
      return false
    }
    return true
  }

  /** The possible upgrades of a member of a group, smallest first. */
  private candidatesOf(nodes: PlanNode[]): Release[] {
    const first = required(nodes[0])
    const useful = nodes.flatMap((node) => this.useful.usefulIntermediates(node))
    const intermediates = this.positions
      .intermediatesOf(first)
      .filter((release) => useful.includes(release) && nodes.every((node) => this.readsItsProducers(node, release)))
    const candidates = [...intermediates, ...nodes.flatMap((node) => this.ownStop(node)).slice(0, 1)]
    return candidates.filter((release) => this.positions.goingWith(first, release)?.length === nodes.length)
  }

  /** Nodes whose smallest upgrades wait only for each other are deadlocked, unless they are upgraded as a group. */
  private breakDeadlocks(cycle: PlanNode[], mayStopShort: boolean): void {
    const candidatesByNode = new Map<PlanNode, Release[]>()
    for (const nodes of groupBy(
      cycle.filter((node) => !this.chosen.has(node)),
      (node) => node.pinGroup ?? node,
    ).values()) {
      const candidates = this.candidatesOf(nodes)
      for (const node of nodes) candidatesByNode.set(node, candidates)
    }
    const blockers = new Map<PlanNode, PlanNode[]>()
    for (const [node, [smallest]] of candidatesByNode) {
      if (!smallest) continue
      const readers = this.positions.brokenBy(node, smallest).map(({ reader }) => reader)
      blockers.set(node, [...readers, ...linksInPinGroup(node)])
    }
    for (const members of stronglyConnected(blockers.keys(), (node) => blockers.get(node) ?? [])) {
      const inside = new Set(members)
      const waitsInside = (member: PlanNode): boolean =>
        !this.chosen.has(member) && !!blockers.get(member)?.every((blocker) => inside.has(blocker))
      const smallest = members.length > 1 && members.every(waitsInside) && this.smallestGroup(members, candidatesByNode)
      if (!smallest) continue
      const toStops = (node: PlanNode, to: Release): Release => (this.goals.has(node) && this.ownStop(node)[0]) || to
      const furthest = new Map([...smallest].map(([node, to]) => [node, toStops(node, to)]))
      if (!this.tryGroup(furthest) && mayStopShort) this.tryGroup(smallest)
    }
  }

  /**
   * Starts from each member's smallest upgrade. Every reader that the group would break joins it, or gets a larger
   * upgrade.
   */
  private smallestGroup(
    members: PlanNode[],
    candidatesByNode: Map<PlanNode, Release[]>,
  ): Map<PlanNode, Release> | null {
    const group = new Map(members.map((member) => [member, required(candidatesByNode.get(member)?.[0])]))
    const queue = [...members]
    for (const producer of queue) {
      const { stateFeatures } = this.positions.after(producer, required(group.get(producer)))
      for (const constraint of producer.readers) {
        const { reader } = constraint
        const canReadAt = (release: Release): boolean =>
          canAlwaysRead(this.positions.after(reader, release), stateFeatures, constraint)
        const current = group.get(reader)
        if (current ? canReadAt(current) : canAlwaysRead(this.positions.of(reader), stateFeatures, constraint)) continue
        const candidates = this.chosen.has(reader) ? [] : (candidatesByNode.get(reader) ?? [])
        const raised = candidates.slice(current ? candidates.indexOf(current) + 1 : 0).find(canReadAt)
        if (!raised) return null
        for (const node of withPinGroups([reader])) {
          group.set(node, raised)
          queue.push(node)
        }
      }
    }
    return group
  }

  private tryGroup(upgrades: Map<PlanNode, Release>): boolean {
    const members = [...upgrades.keys()]
    for (const [member, to] of upgrades) this.chosen.set(member, { to, group: members.length > 1 ? members : null })
    const holds = (constraint: ReadConstraint): boolean => {
      const { stateFeatures } = this.positionAfterWave(constraint.producer)
      const mayLag = upgrades.has(constraint.producer) && !upgrades.has(constraint.reader)
      return (
        canAlwaysRead(this.positionAfterWave(constraint.reader), stateFeatures, constraint) &&
        (!mayLag || canAlwaysRead(this.positions.of(constraint.reader), stateFeatures, constraint))
      )
    }
    const isSafe = members.every(({ readers, producers }) => readers.every(holds) && producers.every(holds))
    if (!isSafe) for (const member of members) this.chosen.delete(member)
    return isSafe
  }
}

/** Joins a pin group in both directions through its first node, so that it counts as one cycle. */
function linksInPinGroup(node: PlanNode): PlanNode[] {
  const nodes = node.pinGroup?.nodes ?? []
  return node === nodes[0] ? nodes.slice(1) : nodes.slice(0, 1)
}
