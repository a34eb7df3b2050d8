import { required } from '@/lib/common/collections'
import type { StateTraits } from '@/lib/terraform/compatibility/state-reads'
import { compareVersions, type Release } from '@/lib/terraform/version'
import { failureOf } from '../traits'
import { type Mover, type Tie, traitsAfter } from './movers'
import type { Stop } from './route'

export interface Position {
  at: Release
  traits: StateTraits | null
  /** The stops still ahead. */
  route: readonly Stop[]
}

/** Where every mover stands at one point of a plan, and what may safely happen next. */
export class Positions {
  private readonly moved: Map<Mover, Position>

  constructor(from?: Positions) {
    this.moved = new Map(from?.moved)
  }

  of(mover: Mover): Position {
    return this.moved.get(mover) ?? { at: mover.start, traits: mover.startTraits, route: mover.route }
  }

  after(mover: Mover, to: Release): Position {
    const { traits, route } = this.of(mover)
    return { at: to, traits: traitsAfter(mover, traits, to), route: route[0]?.release === to ? route.slice(1) : route }
  }

  move(mover: Mover, to: Release): void {
    this.moved.set(mover, this.after(mover, to))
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
      limit?.tool !== tool || compareVersions(version, required(limit).version) < 0
    // Only a partner, which has no route, is ever asked to change tools.
    const isLater = ({ tool, version }: Release): boolean =>
      tool === at.tool ? compareVersions(version, at.version) > 0 : !limit && tool === 'opentofu'
    return mover.hops.filter((hop) => isLater(hop) && isShort(hop))
  }
}

/** A state never becomes easier to read, so a reader must cope with it now and at every stop still ahead. */
export function survives({ at, route }: Position, traits: StateTraits | null, { method }: Tie): boolean {
  return (
    !traits || (!failureOf(at, traits, method) && route.every(({ release }) => !failureOf(release, traits, method)))
  )
}
