import type { SensitivityCause } from '../../compatibility/meanings'

export type Mark = SensitivityCause | `possibly-${SensitivityCause}`

/** Where a value carries Terraform's mark of sensitivity. Members are worked out when they are asked for. */
export interface Marked {
  /** The marks on the value as a whole. */
  own: readonly Mark[]
  /** By attribute name or key. Null stands for any of them. */
  member(name: string | null): Marked
  /** The marks on it or anywhere inside. */
  all(): readonly Mark[]
}

export function joined(...lists: (readonly Mark[])[]): Mark[] {
  return [...new Set(lists.flat())]
}

export function causeOf(mark: Mark): SensitivityCause {
  return mark.replace('possibly-', '') as SensitivityCause
}

export function isCertain(mark: Mark): boolean {
  return mark === causeOf(mark)
}

export function doubted(marks: readonly Mark[]): Mark[] {
  return joined(marks.map((mark): Mark => `possibly-${causeOf(mark)}`))
}

/** A value that is marked as a whole, if at all. */
export function whole(marks: readonly Mark[]): Marked {
  const value: Marked = { own: marks, member: () => value, all: () => marks }
  return value
}

export const UNMARKED = whole([])

/** Whatever is taken from a marked value is marked too. */
export function withMarks(value: Marked, marks: readonly Mark[]): Marked {
  if (marks.length === 0) return value
  return {
    own: joined(value.own, marks),
    member: (name) => withMarks(value.member(name), marks),
    all: () => joined(value.all(), marks),
  }
}

/** As `nonsensitive` leaves it: the marks of its members stay. */
export function withoutOwnMarks(value: Marked): Marked {
  const { own } = value
  if (own.length === 0) return value
  const without = (marks: readonly Mark[]): Mark[] => marks.filter((mark) => !own.includes(mark))
  return { own: [], member: (name) => whole(without(value.member(name).all())), all: () => without(value.all()) }
}

/** A list or map whose elements are all alike. */
export function collectionOf(element: () => Marked): Marked {
  const get = once(element)
  return { own: [], member: get, all: once(() => get().all()) }
}

export function objectOf(members: ReadonlyMap<string, () => Marked>): Marked {
  const values = (): Marked[] => [...members.values()].map((get) => get())
  return {
    own: [],
    member: (name) => (name === null ? oneOf(values()) : (members.get(name)?.() ?? UNMARKED)),
    all: once(() => joined(...values().map((value) => value.all()))),
  }
}

/** A mark is certain only if every candidate has it. */
export function oneOf(candidates: Marked[]): Marked {
  const [first = UNMARKED] = candidates
  if (candidates.every((candidate) => candidate === first)) return first
  const among = (lists: (readonly Mark[])[]): Mark[] =>
    joined(...joined(...lists).map((mark) => (lists.every((list) => list.includes(mark)) ? [mark] : doubted([mark]))))
  return {
    own: among(candidates.map(({ own }) => own)),
    member: (name) => oneOf(candidates.map((candidate) => candidate.member(name))),
    all: once(() => among(candidates.map((candidate) => candidate.all()))),
  }
}

/** A value that holds the members of all of them. */
export function unionOf(parts: Marked[]): Marked {
  const marked = parts.filter((part) => part !== UNMARKED)
  if (marked.length < 2) return marked[0] ?? UNMARKED
  return {
    own: joined(...marked.map(({ own }) => own)),
    member: (name) => unionOf(marked.map((part) => part.member(name))),
    all: once(() => joined(...marked.map((part) => part.all()))),
  }
}

export function once<Result>(compute: () => Result): () => Result {
  let known: { result: Result } | undefined
  return () => (known ??= { result: compute() }).result
}
