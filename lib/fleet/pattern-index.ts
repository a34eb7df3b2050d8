import { append } from '@/lib/common/collections'
import { type AnyLocation, couldName, type LocationPattern } from '@/lib/fleet/patterns'

/** Finds the patterns that could name a state without trying them all: each is filed under the longer end of its key. */
export class PatternIndex<Item extends { pattern: LocationPattern }> {
  private readonly byStart = new Map<string, Item[]>()
  private readonly byEnd = new Map<string, Item[]>()
  private readonly lengths = new Set<number>()

  constructor(items: readonly Item[]) {
    for (const item of items) {
      const [start = '', end = ''] = [item.pattern.key[0], item.pattern.key.at(-1)]
      if (start.length >= end.length) append(this.byStart, start, item)
      else append(this.byEnd, end, item)
      this.lengths.add(Math.max(start.length, end.length))
    }
  }

  naming(location: AnyLocation): Item[] {
    const { key } = location
    return [...this.lengths]
      .filter((length) => length <= key.length)
      .flatMap((length) => [
        ...(this.byStart.get(key.slice(0, length)) ?? []),
        ...(this.byEnd.get(key.slice(key.length - length)) ?? []),
      ])
      .filter(({ pattern }) => couldName(pattern, location))
  }
}
