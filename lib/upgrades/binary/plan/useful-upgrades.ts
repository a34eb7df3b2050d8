import type { StateTraits } from '@/lib/analysis/state-features'
import { cached, unique } from '@/lib/common/collections'
import type { ReadMethod } from '@/lib/terraform/compatibility/state-reads'
import type { Release } from '@/lib/terraform/version'
import { type Mover, type Position, releasesOf, traitsAfter } from './nodes'
import { type Positions, survives } from './positions'

/** A state that a reader may be asked to cope with. */
interface Demand {
  traits: StateTraits
  method: ReadMethod
}

/** Tells which of a reader's moves would be of any use to its producers. */
export class Options {
  private readonly statesByProducer = new Map<Mover, StateTraits[]>()
  private readonly demandsByReader = new Map<Mover, Demand[]>()

  /** @param inPlay the movers that may move at all */
  constructor(
    private readonly positions: Positions,
    private readonly inPlay: ReadonlySet<Mover>,
  ) {}

  holdsAnyoneBack(mover: Mover): boolean {
    return this.unmet(mover, this.positions.of(mover)) > 0
  }

  /** Nearest first. Each one copes with more than the mover does now, and with more than every nearer one. */
  usefulHops(mover: Mover): Release[] {
    let fewest = this.unmet(mover, this.positions.of(mover))
    const useful: Release[] = []
    for (const hop of fewest > 0 ? this.positions.hopsOf(mover) : []) {
      const unmet = this.unmet(mover, this.positions.after(mover, hop))
      if (unmet < fewest) useful.push(hop)
      fewest = Math.min(fewest, unmet)
      if (fewest === 0) break
    }
    return useful
  }

  private unmet(mover: Mover, position: Position): number {
    return this.demandsOn(mover).filter((demand) => !survives(position, demand.traits, demand)).length
  }

  private demandsOn(reader: Mover): Demand[] {
    return cached(this.demandsByReader, reader, () => {
      const ties = reader.producers.filter(({ producer }) => this.inPlay.has(producer))
      return unique(ties.map(({ method }) => method)).flatMap((method) =>
        unique(ties.filter((tie) => tie.method === method).flatMap(({ producer }) => this.statesOf(producer))).map(
          (traits) => ({ traits, method }),
        ),
      )
    })
  }

  private statesOf(producer: Mover): StateTraits[] {
    return cached(this.statesByProducer, producer, () => {
      const { traits } = this.positions.of(producer)
      return releasesOf(producer).flatMap((release) => traitsAfter(producer, traits, release) ?? [])
    })
  }
}
