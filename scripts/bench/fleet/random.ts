import { randomLcg } from 'd3'
import { required } from '@/lib/common/collections'

/** The same seed always gives the same choices. */
export class Random {
  private readonly next: () => number

  constructor(seed: number) {
    this.next = randomLcg(seed)
  }

  chance(probability: number): boolean {
    return this.next() < probability
  }

  /** Both ends are included. */
  between(lowest: number, highest: number): number {
    return lowest + Math.floor(this.next() * (highest - lowest + 1))
  }

  pick<Item>(items: readonly Item[]): Item {
    return required(items[this.between(0, items.length - 1)])
  }

  /** As many different items as asked for, if there are that many. */
  several<Item>(items: readonly Item[], count: number): Item[] {
    const picked = new Set<Item>()
    while (picked.size < Math.min(count, items.length)) picked.add(this.pick(items))
    return [...picked]
  }
}
