import { expect, it } from 'vitest'
import { assess } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import { findingsOf, scanStacks, VALIDATION, verdictsOf } from '../../support/readiness'

const DAY = 86_400_000
const inDays = (days: number) => new Date(Date.now() + days * DAY)
const STACKS = {
  app: { version: '1.5.7', reads: ['plain'] },
  net: { version: '1.5.7', code: VALIDATION },
  plain: '1.5.7',
}

/** Adds a repo that was last read at that time, and hands it these stacks. */
async function withSource(readAt: string | null, owned: string[], target = '1.9.8') {
  const { fleet, config } = await scanStacks(STACKS)
  const source = {
    name: 'other',
    kind: 'repo',
    readAt,
    error: 'timed out',
    commit: null,
    browseUrl: null,
    coverage: null,
  }
  const stacks = fleet.stacks.map((stack) =>
    owned.includes(stack.name) ? { ...stack, code: { ...stack.code, repo: 'other' } } : stack,
  )
  return assess(
    { ...fleet, stacks, sources: [...fleet.sources, source] },
    parseTarget(target),
    config.policy,
    new Date(),
  )
}

it('doubts a source from the day after `stale_after`', async () => {
  const scanned = await scanStacks(STACKS, 'stale_after: 3d')
  expect([2.9, 3.1].map((days) => verdictsOf(scanned.assess('1.9.8', inDays(days))).plain)).toEqual([
    'ready',
    'unverified',
  ])
})

it('reaches its own stacks, and their readers unless the target reads everything', async () => {
  const longAgo = inDays(-30).toISOString()
  expect(verdictsOf(await withSource(longAgo, ['plain']))).toEqual({
    app: 'unverified',
    net: 'ready',
    plain: 'unverified',
  })
  expect(verdictsOf(await withSource(longAgo, ['plain'], '1.10.0'))).toMatchObject({ app: 'ready' })
})

it('if it was never read, reaches only the moves that could break a reader in it', async () => {
  const assessment = await withSource(null, [])
  expect(verdictsOf(assessment)).toEqual({ app: 'ready', net: 'unverified', plain: 'ready' })
  expect(findingsOf(assessment, 'net', 'stale-source')[0].remedy).toContain('timed out')
})
