import { existsSync, readdirSync, statSync, utimesSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { digest } from '@/lib/common/digest'
import { codeOf, UserError } from '@/lib/common/errors'
import { makePrivateDirectory } from '../private-directory'
import { causeOf } from '../system-errors'
import { Clone, type FetchRecord } from './clone'
import type { GitSnapshot } from './repository'
import { requireRemote, shownUrl, withoutCredentialsOf } from './url'
import { requireGitThatFetches } from './version'

const DEFAULT_TIMEOUT_MS = 60_000
/** A lock that nobody has refreshed for this long was left by a killed process. */
const STALE_LOCK_MS = 30_000
const LOCK_POLL_MS = 100
const CLONE_NAME = /^[\da-f]{24}\.git$/

/** Bare clones, shared between scans and between processes. */
export class GitCache {
  private readonly directory: string
  private readonly timeoutMs: number
  private gitCheck: Promise<void> | undefined

  /** @param options.timeoutMs how long a remote may stay silent */
  constructor(directory: string, options: { timeoutMs?: number } = {}) {
    this.directory = resolve(directory)
    this.timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS
  }

  /** Brings the clone up to date. If that fails, gives the last fetch as stale, or rejects with the cause. */
  async fetch(written: string): Promise<GitSnapshot> {
    const { url } = requireRemote(written)
    return this.using(this.cloneOf(url), async (clone) => {
      const last = await clone.verified()
      try {
        await (this.gitCheck ??= requireGitThatFetches())
        return snapshotOf(clone, await clone.update(url, last, this.timeoutMs), null)
      } catch (error) {
        const cause = withoutCredentialsOf(url, causeOf(error))
        if (last) return snapshotOf(clone, last, cause)
        clone.remove()
        throw new UserError(cause)
      }
    })
  }

  /** The last fetch, without the network. */
  async cached(written: string): Promise<GitSnapshot | null> {
    const clone = this.cloneOf(requireRemote(written).url)
    if (!existsSync(clone.directory)) return null
    return this.using(clone, async () => {
      const last = await clone.verified()
      return last && snapshotOf(clone, last, null)
    })
  }

  /** Removes the clones that no scan has opened for this long. */
  async prune(maxIdleMs: number): Promise<void> {
    const names = existsSync(this.directory) ? readdirSync(this.directory) : []
    for (const name of names.filter((candidate) => CLONE_NAME.test(candidate))) {
      const clone = new Clone(join(this.directory, name))
      const isIdle = (): boolean =>
        Date.now() - (statSync(clone.directory, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) >= maxIdleMs
      if (!isIdle()) continue
      const unlock = await tryLock(clone)
      if (unlock && isIdle()) clone.remove()
      await unlock?.()
    }
  }

  /** Named without the credentials, so that a new token finds the old clone. */
  private cloneOf(url: string): Clone {
    return new Clone(join(this.directory, `${digest(shownUrl(url).replace(/\/+$/, ''))}.git`))
  }

  private async using<Result>(clone: Clone, work: (clone: Clone) => Promise<Result>): Promise<Result> {
    makePrivateDirectory(this.directory)
    let unlock
    // The wait ends, since the holder's fetch has a time limit and a dead holder's lock goes stale.
    while (!(unlock = await tryLock(clone))) await sleep(LOCK_POLL_MS)
    try {
      const result = await work(clone)
      if (existsSync(clone.directory)) utimesSync(clone.directory, new Date(), new Date())
      return result
    } finally {
      await unlock()
    }
  }
}

/** Null while someone else holds the lock. */
async function tryLock({ directory }: Clone): Promise<(() => Promise<void>) | null> {
  // Loaded late, because it patches `fs` and installs signal handlers that a scan of folders does not need.
  const { default: lockfile } = await import('proper-lockfile')
  try {
    // A lock is lost when a machine sleeps. Git's own locks and the seal still guard the clone then.
    const unlock = await lockfile.lock(directory, { realpath: false, stale: STALE_LOCK_MS, onCompromised: () => {} })
    return () => unlock().catch(() => {})
  } catch (error) {
    if (codeOf(error) === 'ELOCKED') return null
    throw new UserError(`the git cache cannot be locked: ${causeOf(error)}`)
  }
}

function snapshotOf(clone: Clone, { refs }: FetchRecord, staleBecause: string | null): GitSnapshot {
  return { gitDirectory: clone.directory, refs, staleBecause, reportDamage: () => clone.breakSeal() }
}
