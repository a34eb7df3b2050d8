import { expect, it } from 'vitest'
import { blockingReaders } from '@/lib/analysis/blocking-readers'
import { filterStacks } from '@/lib/reports/filter'
import { newestKnown } from '@/lib/terraform/compatibility/releases'
import { formatRelease } from '@/lib/terraform/version'
import { defaultTarget } from '@/lib/upgrades/default-target'
import { rankFixes } from '@/lib/upgrades/ranked-fixes'
import { scanFleet } from '../support/fleet'
import { assessStacks, backendOf, requires, VALIDATION } from '../support/readiness'

const validating = { version: '1.5.7', code: VALIDATION }
const STACKS = {
  app: { version: '1.5.6', reads: ['db', 'net'] },
  batch: { version: '1.3.9', reads: ['net'] },
  db: validating,
  net: validating,
}

it('ranks the fixes by the stacks that need them', async () => {
  const ranked = rankFixes((await assessStacks('1.9.8', STACKS)).stacks)
  expect(ranked.map(({ title, unblocks, helps }) => [title, unblocks, helps.length])).toEqual([
    ['Upgrade `app` to 1.5.7', 1, 2],
    ['Upgrade `batch` to 1.3.10', 0, 1],
  ])
})

it('lists the fragile readers, those that hold back the most first', async () => {
  const { view, target } = await assessStacks('1.9.8', STACKS)
  const rows = blockingReaders(view, target.binary).map(({ reader, protectedBy, producers }) => [
    reader.name,
    protectedBy.version,
    producers.length,
  ])
  expect(rows).toEqual([
    ['app', '1.5.7', 2],
    ['batch', '1.3.10', 1],
  ])
})

it.each([
  [['1.5.7', '1.9.8'], '', '1.9.8'],
  [['1.5.7', '1.9.8'], 'target: "1.10"', '1.10.5'],
  [['0.12.17', '1.5.7'], '', formatRelease(newestKnown('terraform'))],
  [['tofu-1.9.1'], '', formatRelease(newestKnown('opentofu'))],
])('a fleet on %j with %j aims at %s by default', async (versions, config, expected) => {
  const { view } = await assessStacks(
    '1.9.8',
    Object.fromEntries(versions.map((version) => [version, version])),
    config,
  )
  expect(defaultTarget(view).text).toBe(expected)
})

it('tells apart the same fix in two repos, and still filters by its title', async () => {
  const stack = (repo: string) => requires('< 1.6') + backendOf(repo)
  const files = { 'one/app/main.tf': stack('one'), 'two/app/main.tf': stack('two') }
  const assessment = (await scanFleet({ files, config: 'repos: [live/one, live/two]' })).assess('1.9.8')
  const ranked = rankFixes(assessment.stacks)
  const matching = (fix: string) => filterStacks(assessment, { fix: [fix] }).length
  expect(ranked.map(({ title, unblocks }) => [title, unblocks, matching(title)])).toEqual([
    ['Change the constraint in `app/main.tf` of `one`', 1, 1],
    ['Change the constraint in `app/main.tf` of `two`', 1, 1],
  ])
  expect(matching('Change the constraint in `app/main.tf`')).toBe(2)
})
