import { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { unique } from '@/lib/common/collections'
import { type FleetChange, keyOfCode } from '@/lib/fleet/change'

/** The stacks that a gate judges and, with a base revision, what they were before the change. */
export class GateScope {
  /** Those that the change touches. With no base, all but those that only a dashboard has the code of. */
  readonly stacks: StackFacts[]
  /** The base revision's code with today's states. */
  readonly before: FleetView | null
  /** The stacks of the base revision that the change touches or deletes. */
  readonly stacksBefore: StackFacts[]
  private readonly judged: ReadonlySet<StackFacts>
  private readonly byCode: ReadonlyMap<string, StackFacts>
  private readonly byCodeBefore: ReadonlyMap<string, StackFacts>

  constructor(
    readonly view: FleetView,
    readonly change: FleetChange | null = null,
  ) {
    const { fleet, policy, now, stackFacts } = view
    this.before =
      change && (change.before === fleet ? view : new FleetView(change.before, policy, now, view.givesAdvice))
    this.byCode = indexByCode(change && view)
    this.byCodeBefore = indexByCode(this.before)
    // A folder can also become a stack, or cease to be one, through a change of the stacks that use it.
    const touchedAmong = (own: typeof this.byCode, others: typeof this.byCode): StackFacts[] =>
      [...own].flatMap(([key, facts]) => (change?.touched.has(key) || !others.has(key) ? facts : []))
    const fromDashboard = new Set(fleet.sources.flatMap(({ name, dashboard }) => (dashboard ? name : [])))
    this.stacks = change
      ? touchedAmong(this.byCode, this.byCodeBefore)
      : stackFacts.filter(({ stack }) => !fromDashboard.has(stack.code?.repo ?? stack.state?.source ?? ''))
    this.stacksBefore = touchedAmong(this.byCodeBefore, this.byCode)
    this.judged = new Set(this.stacks)
  }

  has(facts: StackFacts | null): boolean {
    return facts !== null && this.judged.has(facts)
  }

  /** The stack of the base revision with the same folder or, if the folder is new, the same state. */
  earlier({ id, stack: { code } }: StackFacts): StackFacts | null {
    return (code && this.byCodeBefore.get(keyOfCode(code))) ?? this.before?.byId.get(id) ?? null
  }

  /** Today's stack with the folder of one of the base revision. */
  later({ stack: { code } }: StackFacts): StackFacts | null {
    return (code && this.byCode.get(keyOfCode(code))) ?? null
  }

  /** The stacks that are not judged themselves, and read one that is, or one that the change deletes. */
  readers(): StackFacts[] {
    const { view, before } = this
    const consumersIn = (within: FleetView, stacks: StackFacts[]): StackFacts[] =>
      stacks
        .flatMap(({ id }) => within.edgesByProducer.get(id) ?? [])
        .flatMap(({ consumer }) => within.byId.get(consumer) ?? [])
    const earlier = before ? consumersIn(before, this.stacksBefore) : []
    return unique([
      ...consumersIn(view, this.stacks),
      ...earlier.flatMap((facts) => this.later(facts) ?? view.byId.get(facts.id) ?? []),
    ]).filter((facts) => !this.has(facts))
  }
}

function indexByCode(view: FleetView | null): Map<string, StackFacts> {
  return new Map(view?.stackFacts.flatMap((facts) => (facts.code ? [[keyOfCode(facts.code.code), facts]] : [])))
}
