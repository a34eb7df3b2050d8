import { describe, expect, it } from 'vitest'
import {
  awaitedTags,
  freshBoard,
  savedBoard,
  sectionOf,
  stepsMatching,
  stepViewOf,
  weighPhasing,
} from '@/lib/dashboard/plan-board'
import { migrationOf } from '@/lib/upgrades/migrations'
import { scanSample } from '../support/fleet'
import { assessStacks, VALIDATION } from '../support/readiness'

const network = { version: '1.5.7', code: VALIDATION }
const BEFORE = { network, app: { version: '1.5.6', reads: ['network'] }, cache: '1.5.7' }

async function boardAfter(stacks) {
  const migration = migrationOf(await assessStacks('1.9.8', BEFORE), 'Spring', new Date())
  return savedBoard((await assessStacks('1.9.8', stacks)).view, migration)
}

describe('the plan page', () => {
  it('opens a saved plan at the first wave with work left, and still names a stack that has gone', async () => {
    const board = await boardAfter({ network, app: { version: '1.9.8', reads: ['network'] } })
    expect(board.waves[0].steps.map(({ name, progress }) => `${name} ${progress.status}`)).toEqual([
      'app confirmed',
      'cache gone',
    ])
    expect(board.waves).toMatchObject([
      { done: 1, gone: 1 },
      { done: 0, gone: 0 },
    ])
    expect(sectionOf(board, null)).toBe(board.waves[1])
    expect(sectionOf(board, '1')).toBe(board.waves[0])
  })

  it('lists the steps that a new reader has made unsafe', async () => {
    const board = await boardAfter({ ...BEFORE, late: { version: '1.3.9', reads: ['network'] } })
    expect(board.waves.map(({ unsafe }) => unsafe)).toEqual([0, 1])
    expect(stepsMatching(board.waves[1], null, 'unsafe').map(({ name }) => name)).toEqual(['network'])
  })

  it.each(['9', 'releases', 'unplanned', 'x'])(
    'falls back to the first wave when the plan has no section %s',
    async (asked) => {
      const board = freshBoard(await assessStacks('1.9.8', BEFORE))
      expect(sectionOf(board, asked)).toBe(board.waves[0])
    },
  )

  it('tells a fleet that is done from one that cannot be planned', async () => {
    expect(sectionOf(freshBoard(await assessStacks('1.9.8', { app: '1.9.8' })), null)).toBeNull()
    expect(sectionOf(freshBoard(await assessStacks('1.9.8', { bare: {} })), null)).toBe('unplanned')
  })

  it('finds a step by its stack’s name', async () => {
    const [wave] = freshBoard(await assessStacks('1.9.8', BEFORE)).waves
    expect(stepsMatching(wave, ' CAC ', stepViewOf('constructor')).map(({ name }) => name)).toEqual(['cache'])
  })

  it('finds the stacks of a group by its name', async () => {
    const cycle = { a: { version: '0.12.17', reads: ['b'] }, b: { version: '0.12.17', reads: ['a'] }, c: '1.5.7' }
    const [wave] = freshBoard(await assessStacks('1.9.8', cycle)).waves
    expect(stepsMatching(wave, 'group-1', 'all').map(({ name }) => name)).toEqual(['a', 'b'])
  })

  it('says who waits for a step', async () => {
    const { waves, nameOf } = freshBoard(await assessStacks('1.9.8', BEFORE))
    expect(waves[0].steps.map(({ name, clearsWayFor }) => [name, ...clearsWayFor.map(nameOf)])).toEqual([
      ['app', 'network'],
      ['cache'],
    ])
    expect(stepsMatching(waves[0], null, 'awaited').map(({ name }) => name)).toEqual(['app'])
  })

  it('names the backports that a wave waits for', async () => {
    const assessment = (await scanSample()).assess('1.9.8')
    const { plan, waves } = freshBoard(assessment)
    const awaited = new Set(waves.flatMap((wave) => awaitedTags(assessment.view, wave)))
    expect(awaited.size).toBeGreaterThan(0)
    expect(awaited).toEqual(new Set(plan.releases.map(({ repo, tag }) => `${repo}@${tag}`)))
  })

  it('weighs phasing against moving all at once', async () => {
    const weigh = async (stacks) => weighPhasing(freshBoard(await assessStacks('1.9.8', stacks)).plan.comparison)
    expect(await weigh(BEFORE)).toMatch(/2 stacks must be upgraded together.*on its own, for 1 more wave\./)
    expect(await weigh({ cache: '1.5.7' })).toContain('No read forces an order')
  })
})
