import { required } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import type { StateTraits } from '@/lib/terraform/compatibility/state-reads'
import { compareReleases, type Release } from '@/lib/terraform/version'
import type { Mover, Tie } from './movers'
import { type Position, type Positions, survives } from './positions'

export interface PlannedMove {
  mover: Mover
  from: Position
  to: Position
  /** All the members, for a move that is one of a group. */
  group: readonly Mover[] | null
}

/**
 * Moves the goals along their routes, wave by wave, each as early as its readers allow.
 *
 * A move enters a wave only if every reader copes with the new state from where it stands before the wave, and the
 * mover's new release copes with whatever its producers hold before and after the wave. Any subset is then safe.
 * A reader that holds a producer back and cannot take its own next stop may hop to a small release instead.
 */
export class Simulation {
  /** The release that each mover wants next, for its own sake or for a producer's. */
  private readonly wishes = new Map<Mover, Release>()
  private readonly cyclic: Mover[]
  private chosen = new Map<Mover, { to: Release; group: Mover[] | null }>()

  /** @param eager whether a goal hops whenever that frees a producer sooner, or only to break a cycle */
  constructor(
    private readonly positions: Positions,
    movers: readonly Mover[],
    private readonly goals: ReadonlySet<Mover>,
    private readonly eager: boolean,
  ) {
    this.cyclic = movers.filter(({ isInCycle }) => isInCycle)
    for (const goal of goals) this.resetWish(goal)
  }

  run(maxWaves = Infinity): PlannedMove[][] {
    const waves: PlannedMove[][] = []
    // Only a mover whose neighbour has moved can have a new option, which keeps long chains linear.
    let active = new Set(this.goals)
    while (waves.length < maxWaves) {
      const wave = this.nextWave(active)
      if (wave.length === 0) break
      waves.push(wave)
      active = new Set(wave.flatMap(({ mover }) => [mover, ...mover.producers.map(({ producer }) => producer)]))
    }
    return waves
  }

  /** The goals that did not arrive. */
  get stuck(): Mover[] {
    return [...this.goals].filter((goal) => this.positions.nextStop(goal))
  }

  blockersOf(mover: Mover): Mover[] {
    const wish = this.wishes.get(mover)
    return wish ? this.positions.brokenBy(mover, wish).map(({ reader }) => reader) : []
  }

  private resetWish(mover: Mover): void {
    const next = this.goals.has(mover) ? this.positions.nextStop(mover) : undefined
    if (next) this.wishes.set(mover, next)
    else this.wishes.delete(mover)
  }

  private nextWave(active: Set<Mover>): PlannedMove[] {
    this.chosen = new Map()
    const waiting = new Set<Mover>()
    for (const mover of active) {
      const wish = this.goals.has(mover) ? this.wishes.get(mover) : undefined
      if (!wish || !this.tryMove(mover, [wish])) waiting.add(mover)
    }
    this.askReadersToHelp(waiting)
    this.breakCycles()

    const moves = [...this.chosen].map(([mover, { to, group }]) => ({
      mover,
      from: this.positions.of(mover),
      to: this.positions.after(mover, to),
      group,
    }))
    for (const { mover, to } of moves) {
      this.positions.move(mover, to.at)
      this.resetWish(mover)
    }
    return moves
  }

  private askReadersToHelp(waiting: Set<Mover>): void {
    const queue = [...waiting]
    const askedFor = new Set<Mover>()
    for (const mover of queue) {
      if (this.chosen.has(mover) || mover.frozenBecause) continue
      const isGoal = this.goals.has(mover)
      const helpful = !isGoal || this.eager ? this.helpfulMoves(mover) : []
      if (this.tryMove(mover, helpful)) continue
      if (!isGoal && helpful[0]) this.wishes.set(mover, helpful[0])
      else if (!isGoal) this.wishes.delete(mover)
      // A goal that is only being asked has made its own requests already.
      if (!this.wishes.has(mover) || askedFor.has(mover) || (isGoal && !waiting.has(mover))) continue
      askedFor.add(mover)
      for (const blocker of this.blockersOf(mover)) queue.push(blocker)
    }
  }

  /** The moves after which it would no longer hold back the producers that wait for it. */
  private helpfulMoves(mover: Mover): Release[] {
    const wantedBy = ({ producer }: Tie): StateTraits | null => {
      const wish = this.wishes.get(producer)
      return wish ? this.positions.after(producer, wish).traits : null
    }
    const held = mover.producers.filter((tie) => !survives(this.positions.of(mover), wantedBy(tie), tie))
    if (held.length === 0) return []
    const hops = this.positions
      .hopsOf(mover)
      .filter((hop) => held.every((tie) => survives(this.positions.after(mover, hop), wantedBy(tie), tie)))
    const next = this.positions.nextStop(mover)
    return next && !this.goals.has(mover) ? [...hops, next] : hops
  }

  private tryMove(mover: Mover, options: Release[]): boolean {
    const to = options.find((option) => this.readsItsProducers(mover, option) && this.isReadable(mover, option))
    if (to) this.chosen.set(mover, { to, group: null })
    return to !== undefined
  }

  private landing(mover: Mover): Position {
    const choice = this.chosen.get(mover)
    return choice ? this.positions.after(mover, choice.to) : this.positions.of(mover)
  }

  private readsItsProducers(mover: Mover, to: Release): boolean {
    const position = this.positions.after(mover, to)
    return mover.producers.every((tie) => survives(position, this.landing(tie.producer).traits, tie))
  }

  private isReadable(mover: Mover, to: Release): boolean {
    const { traits } = this.positions.after(mover, to)
    return mover.readers.every(
      (tie) => survives(this.positions.of(tie.reader), traits, tie) && survives(this.landing(tie.reader), traits, tie),
    )
  }

  /** Movers that wait only for each other will wait for ever: one hops if it can, or else they go as a group. */
  private breakCycles(): void {
    const blockers = new Map(
      this.cyclic
        .filter((mover) => this.wishes.has(mover) && !this.chosen.has(mover))
        .map((mover) => [mover, this.blockersOf(mover)]),
    )
    for (const members of stronglyConnected(blockers.keys(), (mover) => blockers.get(mover) ?? [])) {
      const inside = new Set(members)
      const isDeadlocked =
        members.length > 1 && members.every((member) => blockers.get(member)?.every((blocker) => inside.has(blocker)))
      if (!isDeadlocked || members.some((member) => this.tryMove(member, this.helpfulMoves(member)))) continue
      const wishOf = (member: Mover): Release => required(this.wishes.get(member))
      const lowest = required(members.map(wishOf).sort(compareReleases)[0])
      const noFurtherThanLowest = (member: Mover): Release =>
        this.positions.hopsOf(member).includes(lowest) ? lowest : wishOf(member)
      if (!this.tryGroup(members, wishOf)) this.tryGroup(members, noFurtherThanLowest)
    }
  }

  private tryGroup(members: Mover[], choose: (member: Mover) => Release): boolean {
    for (const member of members) this.chosen.set(member, { to: choose(member), group: members })
    const holds = (tie: Tie): boolean => survives(this.landing(tie.reader), this.landing(tie.producer).traits, tie)
    const isSafe = members.every(({ readers, producers }) => readers.every(holds) && producers.every(holds))
    if (!isSafe) for (const member of members) this.chosen.delete(member)
    return isSafe
  }
}
