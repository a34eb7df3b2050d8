import { describe, expect, it } from 'vitest'
import { nextActionOf } from '@/lib/dashboard/next-action'
import { blockingReadersOf, fixesOf, hasNoCode, hazardsOf, standingOf } from '@/lib/dashboard/overview'
import { matchingStacks } from '@/lib/dashboard/stack-list'
import { versionBars } from '@/lib/dashboard/version-spread'
import { MODULES, scanSample, stackNamed } from '../support/fleet'
import { assessStacks, requires, VALIDATION } from '../support/readiness'

const names = (stacks) => stacks.map(({ facts }) => facts.name)

describe('the overview', () => {
  it('lists reads broken today before those that the next apply breaks', async () => {
    const assessment = await assessStacks('1.9.8', {
      applied: { version: '1.9.8', code: VALIDATION, holds: ['var'] },
      bumped: { pin: '1.9.8', writtenBy: '1.5.7', code: VALIDATION },
      first: { version: '1.5.6', reads: ['bumped'] },
      second: { version: '1.5.6', reads: ['applied'] },
      safe: { version: '1.5.7', reads: ['applied', 'bumped'] },
    })
    expect(
      hazardsOf(assessment.view).map(({ when, read, failure }) => [when, read.reader.name, failure.fix.version]),
    ).toEqual([
      ['today', 'second', '1.5.7'],
      ['next-apply', 'first', '1.5.7'],
    ])
  })

  it('names the patch that protects each fragile reader from a bucket alone', async () => {
    const assessment = await assessStacks('1.9.8', {
      network: { version: '1.5.7', code: null },
      billing: { version: '1.3.9', code: null, reads: ['network'] },
      safe: { version: '1.5.7', code: null, reads: ['network'] },
    })
    expect(hasNoCode(assessment.view)).toBe(true)
    expect(blockingReadersOf(assessment).map(({ reader, protectedBy }) => [reader.name, protectedBy.version])).toEqual([
      ['billing', '1.3.10'],
    ])
  })

  it('opens exactly the stacks that a fix or a version bar counts', async () => {
    const assessment = (await scanSample()).assess('1.9.8')
    expect(fixesOf(assessment).length).toBeGreaterThan(3)
    for (const { title, helps } of fixesOf(assessment))
      expect(matchingStacks(assessment, { fix: [title] }).map(({ facts }) => facts.id)).toEqual(helps)
    for (const { label, count } of versionBars(assessment))
      expect(matchingStacks(assessment, { version: [label] })).toHaveLength(count)
  })

  it('ranks fixes by the stacks that need them, or by those that need nothing else', async () => {
    const assessment = (await scanSample()).assess('1.9.8')
    expect(fixesOf(assessment)[0]).toMatchObject({ title: 'Apply once with 0.13', unblocks: 0 })
    expect(fixesOf(assessment, true)[0].unblocks).toBeGreaterThan(0)
  })

  it('counts a fleet of many releases by series', async () => {
    const versions = ['1.3', '1.4', '1.5'].flatMap((series) => [0, 1, 2, 3, 4].map((patch) => `${series}.${patch}`))
    const assessment = await assessStacks('1.9.8', {
      ...Object.fromEntries(versions.map((version) => [version, version])),
      bare: {},
    })
    expect(versionBars(assessment).map(({ label, count }) => `${label} ${count}`)).toEqual([
      '1.3 5',
      '1.4 5',
      '1.5 5',
      'unknown 1',
    ])
    expect(matchingStacks(assessment, { version: ['1.4'] })).toHaveLength(5)
  })

  it('sorts stacks by the evidence that they lack', async () => {
    const assessment = await assessStacks('1.9.8', {
      arrived: '1.9.8',
      bumped: { pin: '1.9.8', writtenBy: '1.5.7' },
      orphan: { version: '1.5.7', code: null },
      stateless: { pin: '1.5.7' },
    })
    const only = (set) => names(matchingStacks(assessment, { only: [set] }))
    expect(only('behind')).toEqual(['orphan', 'stateless'])
    expect(only('no-code')).toEqual(['orphan'])
    expect(only('no-state')).toEqual(['stateless'])
    expect(only('unpinned')).toEqual(['orphan'])
    expect(only('unconfirmed')).toEqual(['bumped', 'stateless'])
    expect(only('gaps')).toContain('orphan')
    expect(names(matchingStacks(assessment, { problem: ['s3://states/orphan.tfstate'] }))).toEqual(['orphan'])
  })

  it('says where the fleet stands', async () => {
    expect(standingOf(await assessStacks('1.9.8', { a: '1.9.8', b: '1.5.7', c: '1.5.7' }))).toBe(
      'Of 3 stacks, 1 is done and 2 are ready to go now.',
    )
    expect(standingOf(await assessStacks('1.5.7', { a: '1.9.8' }))).toBe('Every stack is done.')
  })
})

describe('the next action', () => {
  it('is the remedy of the first blocker, and counts the rest', async () => {
    const assessment = await assessStacks('1.9.8', {
      network: { version: '1.5.7', code: VALIDATION },
      app: { version: '1.5.6', reads: ['network'] },
      billing: { version: '1.3.9', reads: ['network'] },
    })
    expect(nextActionOf(stackNamed(assessment, 'network'))).toMatchObject({
      short: 'Upgrade `app` to 1.5.7',
      further: 1,
      hazard: null,
    })
    expect(nextActionOf(stackNamed(assessment, 'app'))).toMatchObject({
      full: 'Change the pin to 1.9.8 and apply.',
      cause: null,
    })
  })

  it('names a module repo without its host, to fit a table', async () => {
    const code = `module "vpc" {\n  source = "git::${MODULES}/vpc.git?ref=v1.0.0"\n}\n`
    const modules = { vpc: { 'v1.0.0': { 'main.tf': requires('= 1.5.7') } } }
    const assessment = await assessStacks('1.9.8', { app: { version: '1.5.7', code } }, { modules })
    expect(nextActionOf(stackNamed(assessment, 'app')).short).toContain('`modules/vpc` at `v1.0.0`')
  })

  it('never lets a pending loss hide behind "ready"', async () => {
    const assessment = (await scanSample()).assess('1.9.8')
    const stack = stackNamed(assessment, 'prod/load-balancer')
    expect(nextActionOf(stack).hazard?.rule).toBe('stranded-objects')
    expect(hazardsOf(assessment.view)).toContainEqual(expect.objectContaining({ kind: 'at-risk', facts: stack.facts }))
  })
})
