import { join } from 'node:path'
import { GitCache } from '@/lib/sources/git/cache'

const MAX_IDLE_MS = 30 * 86_400_000

/** Removes the clones of repos that no scan has needed for a month. */
export function pruneCaches(cacheDirectory: string): Promise<void> {
  return new GitCache(join(cacheDirectory, 'git')).prune(MAX_IDLE_MS)
}
