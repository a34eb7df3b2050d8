import { cached, required, unique } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import type { Release } from '@/lib/terraform/version'
import type { Mover, Position, Tie } from './nodes'
import { type PlannedMove, type Positions, survives } from './positions'
import { Options } from './useful-upgrades'

/**
 * Finds how early each move can be made. Wave by wave, every goal takes its next stop if it can, and whoever holds
 * a producer back hops to a release that does not. Most of those hops turn out to be needless, and `prune` drops them.
 *
 * A move enters a wave only if every reader copes with the new state both before and after the wave, and the mover's
 * new release copes with what its producers hold after the wave. Any subset of the wave is then safe.
 */
export class Simulation {
  private readonly options: Options
  private readonly cycleOf = new Map<Mover, Mover[]>()
  /** Where the last search of a mover's readers stopped. A hub is asked in every wave, and need not start over. */
  private readonly bookmarks = new Map<Mover, Map<Release, number>>()
  private chosen = new Map<Mover, { to: Release; group: Mover[] | null }>()

  /**
   * @param inPlay the goals, and all that can move among their readers and those readers' readers
   * @param isPatient whether a group that could go only part of the way waits while anything else can move
   */
  constructor(
    private readonly positions: Positions,
    private readonly goals: ReadonlySet<Mover>,
    private readonly inPlay: ReadonlySet<Mover>,
    private readonly isPatient: boolean,
  ) {
    this.options = new Options(positions, inPlay)
    const readersOf = ({ readers }: Mover): Mover[] =>
      readers.map(({ reader }) => reader).filter((it) => inPlay.has(it))
    for (const cycle of stronglyConnected(inPlay, readersOf)) {
      if (cycle.length > 1) for (const member of cycle) this.cycleOf.set(member, cycle)
    }
  }

  run(): PlannedMove[][] {
    const waves: PlannedMove[][] = []
    // Only a mover whose reader has moved can have a new option, which keeps long chains linear.
    for (let active = [...this.inPlay]; ;) {
      const wave = this.nextWave(active)
      if (wave.length === 0) return waves
      waves.push(wave)
      const touched = wave.flatMap(({ mover }) => [mover, ...mover.producers.map(({ producer }) => producer)])
      active = unique(touched).filter((mover) => this.inPlay.has(mover))
    }
  }

  private nextWave(active: Mover[]): PlannedMove[] {
    this.chosen = new Map()
    const waiting = active.filter((mover) => !(this.goals.has(mover) && this.tryMove(mover, this.ownStop(mover))))
    const stalled = waiting.filter((mover) => !this.tryMove(mover, this.helpfulMoves(mover)))
    const cycles = new Set(stalled.map((mover) => this.cycleOf.get(mover)))
    for (const cycle of cycles) if (cycle) this.breakDeadlocks(cycle, !this.isPatient)
    if (this.chosen.size === 0) for (const cycle of unique(this.cycleOf.values())) this.breakDeadlocks(cycle, true)
    return [...this.chosen].map(([mover, { to, group }]) => this.positions.move(mover, to, group))
  }

  private ownStop(mover: Mover): Release[] {
    const stop = this.positions.nextStop(mover)
    return stop && (this.goals.has(mover) || this.options.holdsAnyoneBack(mover)) ? [stop] : []
  }

  /** The most helpful first. A stack outside the goals goes to a stop of its own only where no hop will do. */
  private helpfulMoves(mover: Mover): Release[] {
    const hops = this.options.usefulHops(mover).reverse()
    return this.goals.has(mover) ? hops : [...hops, ...this.ownStop(mover)]
  }

  private tryMove(mover: Mover, candidates: Release[]): boolean {
    const to = candidates.find((release) => this.isReadable(mover, release) && this.readsItsProducers(mover, release))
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
    const { readers } = mover
    if (readers.length === 0) return true
    const { traits } = this.positions.after(mover, to)
    const bookmarks = cached(this.bookmarks, mover, () => new Map<Release, number>())
    const first = bookmarks.get(to) ?? 0
    for (let offset = 0; offset < readers.length; offset++) {
      const index = (first + offset) % readers.length
      const tie = required(readers[index])
      if (survives(this.positions.of(tie.reader), traits, tie) && survives(this.landing(tie.reader), traits, tie))
        continue
      bookmarks.set(to, index)
      return false
    }
    return true
  }

  /** The moves open to a member of a group, smallest first. */
  private ladderOf(mover: Mover): Release[] {
    const hops = this.options.usefulHops(mover).filter((hop) => this.readsItsProducers(mover, hop))
    return [...hops, ...this.ownStop(mover)]
  }

  /** Movers whose smallest moves wait only for each other will wait for ever, unless they go as a group. */
  private breakDeadlocks(cycle: Mover[], mayStopShort: boolean): void {
    const ladders = new Map(cycle.filter((mover) => !this.chosen.has(mover)).map((it) => [it, this.ladderOf(it)]))
    const blockers = new Map<Mover, Mover[]>()
    for (const [mover, [smallest]] of ladders) {
      if (smallest)
        blockers.set(
          mover,
          this.positions.brokenBy(mover, smallest).map(({ reader }) => reader),
        )
    }
    for (const members of stronglyConnected(blockers.keys(), (mover) => blockers.get(mover) ?? [])) {
      const inside = new Set(members)
      const waitsInside = (member: Mover): boolean =>
        !this.chosen.has(member) && !!blockers.get(member)?.every((blocker) => inside.has(blocker))
      const smallest = members.length > 1 && members.every(waitsInside) && this.smallestGroup(members, ladders)
      if (!smallest) continue
      const toStops = (mover: Mover, to: Release): Release => (this.goals.has(mover) && this.ownStop(mover)[0]) || to
      const furthest = new Map([...smallest].map(([mover, to]) => [mover, toStops(mover, to)]))
      if (!this.tryGroup(furthest) && mayStopShort) this.tryGroup(smallest)
    }
  }

  /** Starts from each member's smallest move, and raises or draws in every reader that the group would break. */
  private smallestGroup(members: Mover[], ladders: Map<Mover, Release[]>): Map<Mover, Release> | null {
    const group = new Map(members.map((member) => [member, required(ladders.get(member)?.[0])]))
    const queue = [...members]
    for (const producer of queue) {
      const { traits } = this.positions.after(producer, required(group.get(producer)))
      for (const tie of producer.readers) {
        const { reader } = tie
        const copesAt = (release: Release): boolean => survives(this.positions.after(reader, release), traits, tie)
        const current = group.get(reader)
        if (current ? copesAt(current) : survives(this.positions.of(reader), traits, tie)) continue
        const ladder = this.chosen.has(reader) ? [] : (ladders.get(reader) ?? [])
        const raised = ladder.slice(current ? ladder.indexOf(current) + 1 : 0).find(copesAt)
        if (!raised) return null
        group.set(reader, raised)
        queue.push(reader)
      }
    }
    return group
  }

  private tryGroup(moves: Map<Mover, Release>): boolean {
    const members = [...moves.keys()]
    for (const [member, to] of moves) this.chosen.set(member, { to, group: members })
    const holds = (tie: Tie): boolean => {
      const { traits } = this.landing(tie.producer)
      const mayLag = moves.has(tie.producer) && !moves.has(tie.reader)
      return (
        survives(this.landing(tie.reader), traits, tie) &&
        (!mayLag || survives(this.positions.of(tie.reader), traits, tie))
      )
    }
    const isSafe = members.every(({ readers, producers }) => readers.every(holds) && producers.every(holds))
    if (!isSafe) for (const member of members) this.chosen.delete(member)
    return isSafe
  }
}
