import { LRUCache } from 'lru-cache'
import { cached } from '@/lib/common/collections'

const RESULTS_PER_OWNER = 32

/**
 * Keeps results for as long as their owner, a view or an assessment, lives. The other arguments are plain data that
 * may come from a URL, so only the latest few are kept.
 */
export function memoize<Owner extends object, Rest extends unknown[], Result>(
  compute: (owner: Owner, ...rest: Rest) => Result,
): (owner: Owner, ...rest: Rest) => Result {
  const caches = new WeakMap<Owner, LRUCache<string, { result: Result }>>()
  return (owner, ...rest) => {
    const cache = cached(caches, owner, () => new LRUCache<string, { result: Result }>({ max: RESULTS_PER_OWNER }))
    return cached<string, { result: Result }>(cache, JSON.stringify(rest), () => ({ result: compute(owner, ...rest) }))
      .result
  }
}
