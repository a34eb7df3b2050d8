import { failureOf, type StateFeatures } from '@/lib/analysis/state-features'
import { hasReached } from '@/lib/analysis/versions'
import { compareVersions, type Release } from '@/lib/terraform/version'
import { type PlanNode, type Position, type ReadConstraint, stateAfterUpgrade } from './nodes'

export interface PlannedUpgrade {
  node: PlanNode
  from: Position
  to: Position
  /** All the members, for an upgrade that is one of a group. */
  group: readonly PlanNode[] | null
}

/** Every node's position at one point of a plan. */
export class Positions {
  private readonly moved: Map<PlanNode, Position>

  constructor(from?: Positions) {
    this.moved = new Map(from?.moved)
  }

  of(node: PlanNode): Position {
    return this.moved.get(node) ?? node.start
  }

  after(node: PlanNode, to: Release): Position {
    const { stateFeatures, route } = this.of(node)
    return {
      at: to,
      pinnedAhead: null,
      stateFeatures: stateAfterUpgrade(node, stateFeatures, to),
      route: route[0]?.release === to ? route.slice(1) : route,
    }
  }

  upgrade(node: PlanNode, to: Release, group: PlannedUpgrade['group']): PlannedUpgrade {
    const upgrade = { node, from: this.of(node), to: this.after(node, to), group }
    this.moved.set(node, upgrade.to)
    return upgrade
  }

  /**
   * Those who go to a release when the node does: itself, or the members of its pin group that are behind that release.
   * Null if one of them cannot take it as its next.
   */
  goingWith(node: PlanNode, to: Release): PlanNode[] | null {
    if (!node.pinGroup) return [node]
    const behind = node.pinGroup.nodes.filter(
      (member) => this.nextStop(member) === to || !hasReached(this.of(member).at, to),
    )
    const canTake = (member: PlanNode): boolean =>
      this.nextStop(member) === to || this.intermediatesOf(member).includes(to)
    return behind.every(canTake) ? behind : null
  }

  nextStop(node: PlanNode): Release | undefined {
    return this.of(node).route[0]?.release
  }

  /** The reads that the upgrade would break. */
  brokenBy(producer: PlanNode, to: Release): ReadConstraint[] {
    if (producer.readers.length === 0) return []
    const { stateFeatures } = this.after(producer, to)
    return producer.readers.filter(
      (constraint) => !canAlwaysRead(this.of(constraint.reader), stateFeatures, constraint),
    )
  }

  /** Releases before its next required upgrade, nearest first. */
  intermediatesOf(node: PlanNode): Release[] {
    const { at } = this.of(node)
    const limit = this.nextStop(node)
    const isShort = ({ tool, version }: Release): boolean =>
      !limit || limit.tool !== tool || compareVersions(version, limit.version) < 0
    // Only a partner, which has no route, is ever asked to change tools.
    const isLater = ({ tool, version }: Release): boolean =>
      tool === at.tool ? compareVersions(version, at.version) > 0 : tool === 'opentofu'
    return limit || !node.facts
      ? node.intermediates.filter((intermediate) => isLater(intermediate) && isShort(intermediate))
      : []
  }
}

/** An upgrade to a release that is not on the node's own route. */
export function isIntermediate({ from, to }: PlannedUpgrade): boolean {
  return from.route === to.route
}

/**
 * A state never becomes easier to read, so a reader must be able to read it now and after each of its own remaining
 * upgrades.
 */
export function canAlwaysRead(
  { at, pinnedAhead, route }: Position,
  stateFeatures: StateFeatures | null,
  { method }: Pick<ReadConstraint, 'method'>,
): boolean {
  if (!stateFeatures) return true
  return (
    !failureOf(at, stateFeatures, method) &&
    !(pinnedAhead && failureOf(pinnedAhead, stateFeatures, method)) &&
    route.every(({ release }) => !failureOf(release, stateFeatures, method))
  )
}
