import type { StateFeatures } from '@/lib/analysis/state-features'
import { cached, unique } from '@/lib/common/collections'
import type { ReadMethod } from '@/lib/terraform/compatibility/state-reads'
import type { Release } from '@/lib/terraform/version'
import { type PlanNode, type Position, releasesOf, stateAfterUpgrade } from './nodes'
import { canAlwaysRead, type Positions } from './positions'

/** A state that a reader may have to read at some point of the plan. */
interface Demand {
  stateFeatures: StateFeatures
  method: ReadMethod
}

/** Finds the upgrades of a reader that would unblock one of its producers. */
export class UsefulUpgrades {
  private readonly statesByProducer = new Map<PlanNode, StateFeatures[]>()
  private readonly demandsByReader = new Map<PlanNode, Demand[]>()

  /** @param inPlay the nodes that the plan may upgrade */
  constructor(
    private readonly positions: Positions,
    private readonly upgradable: ReadonlySet<PlanNode>,
  ) {}

  holdsAnyoneBack(node: PlanNode): boolean {
    return this.unmet(node, this.positions.of(node)) > 0
  }

  /** Nearest first. Each can read more of those states than the node's current release, and than every nearer one. */
  usefulIntermediates(node: PlanNode): Release[] {
    let fewest = this.unmet(node, this.positions.of(node))
    const useful: Release[] = []
    for (const intermediate of fewest > 0 ? this.positions.intermediatesOf(node) : []) {
      const unmet = this.unmet(node, this.positions.after(node, intermediate))
      if (unmet < fewest) useful.push(intermediate)
      fewest = Math.min(fewest, unmet)
      if (fewest === 0) break
    }
    return useful
  }

  private unmet(node: PlanNode, position: Position): number {
    return this.demandsOn(node).filter((demand) => !canAlwaysRead(position, demand.stateFeatures, demand)).length
  }

  private demandsOn(reader: PlanNode): Demand[] {
    return cached(this.demandsByReader, reader, () => {
      const constraints = reader.producers.filter(({ producer }) => this.upgradable.has(producer))
      return unique(constraints.map(({ method }) => method)).flatMap((method) =>
        unique(
          constraints
            .filter((constraint) => constraint.method === method)
            .flatMap(({ producer }) => this.statesOf(producer)),
        ).map((stateFeatures) => ({ stateFeatures, method })),
      )
    })
  }

  private statesOf(producer: PlanNode): StateFeatures[] {
    return cached(this.statesByProducer, producer, () => {
      const { stateFeatures } = this.positions.of(producer)
      return releasesOf(producer).flatMap((release) => stateAfterUpgrade(producer, stateFeatures, release) ?? [])
    })
  }
}
