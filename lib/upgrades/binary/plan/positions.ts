import { failureOf, type StateTraits } from '@/lib/analysis/state-features'
import { compareVersions, type Release } from '@/lib/terraform/version'
import { type Mover, type Position, type Tie, traitsAfter } from './nodes'

export interface PlannedMove {
  mover: Mover
  from: Position
  to: Position
  /** All the members, for a move that is one of a group. */
  group: readonly Mover[] | null
}

/** Where every mover stands at one point of a plan. */
export class Positions {
  private readonly moved: Map<Mover, Position>

  constructor(from?: Positions) {
    this.moved = new Map(from?.moved)
  }

  of(mover: Mover): Position {
    return this.moved.get(mover) ?? mover.start
  }

  after(mover: Mover, to: Release): Position {
    const { traits, route } = this.of(mover)
    return {
      at: to,
      pinnedAhead: null,
      traits: traitsAfter(mover, traits, to),
      route: route[0]?.release === to ? route.slice(1) : route,
    }
  }

  move(mover: Mover, to: Release, group: PlannedMove['group']): PlannedMove {
    const move = { mover, from: this.of(mover), to: this.after(mover, to), group }
    this.moved.set(mover, move.to)
    return move
  }

  nextStop(mover: Mover): Release | undefined {
    return this.of(mover).route[0]?.release
  }

  /** The reads that the move would break. */
  brokenBy(producer: Mover, to: Release): Tie[] {
    if (producer.readers.length === 0) return []
    const { traits } = this.after(producer, to)
    return producer.readers.filter((tie) => !survives(this.of(tie.reader), traits, tie))
  }

  /** Releases short of its next stop, nearest first. */
  hopsOf(mover: Mover): Release[] {
    const { at } = this.of(mover)
    const limit = this.nextStop(mover)
    const isShort = ({ tool, version }: Release): boolean =>
      !limit || limit.tool !== tool || compareVersions(version, limit.version) < 0
    // Only a partner, which has no route, is ever asked to change tools.
    const isLater = ({ tool, version }: Release): boolean =>
      tool === at.tool ? compareVersions(version, at.version) > 0 : tool === 'opentofu'
    return limit || !mover.reader.profile ? mover.hops.filter((hop) => isLater(hop) && isShort(hop)) : []
  }
}

/** A move to a release that is no stop of the mover's own route. */
export function isHop({ from, to }: PlannedMove): boolean {
  return from.route === to.route
}

/** A state never becomes easier to read, so a reader must cope with it now and at every stop still ahead. */
export function survives(
  { at, pinnedAhead, route }: Position,
  traits: StateTraits | null,
  { method }: Pick<Tie, 'method'>,
): boolean {
  if (!traits) return true
  return (
    !failureOf(at, traits, method) &&
    !(pinnedAhead && failureOf(pinnedAhead, traits, method)) &&
    route.every(({ release }) => !failureOf(release, traits, method))
  )
}
