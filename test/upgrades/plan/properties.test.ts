import { beforeAll, describe, expect, it } from 'vitest'
import { planFor } from '@/lib/upgrades/assess'
import { migrationOf, progressOf } from '@/lib/upgrades/migrations'
import type { Assessment } from '@/lib/upgrades/target'
import { Random } from '@/scripts/bench/fleet/random'
import { unplannedOf, verdictsOf } from '../../support/readiness'
import {
  bestByBruteForce,
  brokenBySomeSubset,
  brokenIn,
  canStep,
  hasReachedTarget,
  type ModelStack,
  readsIn,
  type Standing,
} from './oracle'
import { type RandomFleet, randomFleets } from './random-fleets'

const SEED = Number(process.env.TFLEET_TEST_SEED ?? 1)
const TARGETS = ['1.9.8', '1.15.9', 'tofu-1.11.5']

const standingToday = (stacks: ModelStack[]) => Object.fromEntries(stacks.map(({ name, version }) => [name, version]))
const stepsOf = (assessment: Assessment) => planFor(assessment).waves.flatMap(({ steps }) => steps)
const hasGroups = (assessment: Assessment) => stepsOf(assessment).some(({ group }) => group)

/** Follows the plan on the model, checks each wave with the oracle, and returns where the stacks end. */
function follow(stacks: ModelStack[], assessment: Assessment): Standing {
  const { view } = assessment
  const label = JSON.stringify({ target: assessment.target, plan: view.policy.plan, stacks })
  let standing = standingToday(stacks)
  for (const [index, { number, steps }] of planFor(assessment).waves.entries()) {
    const [after, groups] = [{ ...standing }, {}]
    const faults = number === index + 1 ? [] : ['the waves are misnumbered']
    for (const { stack, from, to, group, purpose, waitsFor, replacesProviders } of steps) {
      const name = view.nameOf(stack)
      const model = stacks.find((candidate) => candidate.name === name)!
      const stepping = replacesProviders ? { ...model, hasResource: false } : model
      if (from !== standing[name] || name in groups) faults.push(`${name} is not on ${from}`)
      if (purpose !== 'repair' && !canStep(stepping, from, to)) faults.push(`${name} cannot go from ${from} to ${to}`)
      if (waitsFor.some(({ wave }) => wave >= number)) faults.push(`${name} waits for a step that is not before it`)
      after[name] = to
      groups[name] = group
    }
    expect([...faults, ...brokenBySomeSubset(stacks, standing, after, groups)], `wave ${number} of ${label}`).toEqual(
      [],
    )
    standing = after
  }
  return standing
}

function leftBehind(standing: Standing, target: string): string[] {
  return Object.keys(standing).filter((name) => !hasReachedTarget(standing[name], target))
}

describe('on random fleets in which stacks share pins', () => {
  let fleets: RandomFleet[]
  beforeAll(async () => {
    fleets = await randomFleets(new Random(SEED), { count: 100, size: [4, 12], sharesPins: true })
  })

  it.each([{}, { max_wave_size: 2 }, { environment_order: ['dev', 'prod'] }])(
    'no subset of a wave breaks a read, every stack arrives, and a pin has one version at a time, with %j',
    (options) => {
      let sharedSteps = 0
      for (const { stacks, assess } of fleets) {
        const assessment = assess('1.15.9', options)
        const end = follow(stacks, assessment)
        expect([leftBehind(end, '1.15.9'), unplannedOf(assessment)], JSON.stringify(stacks)).toEqual([[], {}])
        const routeOf = (id: string) =>
          stepsOf(assessment).flatMap(({ stack, wave, to, group }) => (stack === id ? `${wave} ${to} ${group}` : []))
        for (const [{ id }, { members }] of assessment.view.pinGroups)
          expect(routeOf(id)).toEqual(routeOf(members[0].id))
        sharedSteps += stepsOf(assessment).filter(({ sharedLine }) => sharedLine).length
      }
      expect(sharedSteps).toBeGreaterThan(100)
    },
  )
})

describe('on random fleets with cycles', () => {
  let fleets: RandomFleet[]
  beforeAll(async () => {
    fleets = await randomFleets(new Random(SEED), { count: 150, size: [3, 14] })
  })

  it('has fleets that need groups, hops and many waves', () => {
    const steps = fleets.flatMap((fleet) => stepsOf(fleet.assess('1.9.8')))
    expect(steps.filter(({ group }) => group).length).toBeGreaterThan(20)
    expect(steps.filter(({ purpose }) => purpose === 'unblock').length).toBeGreaterThan(20)
    expect(steps.filter(({ wave }) => wave > 3).length).toBeGreaterThan(10)
  })

  describe.each([
    ['no options', {}],
    ['a wave size limit', { max_wave_size: 2 }],
    ['dev before prod', { environment_order: ['dev', 'prod'] }],
    ['the advised stops', { advised_stops: true }],
    ['a few approved releases', { releases: ['0.12.31', '0.13.7', '1.5.7'] }],
  ])('with %s', (_, options) => {
    it.each(['1.15.9', 'tofu-1.11.5'])('no subset of a wave breaks a read, and every stack arrives at %s', (target) => {
      for (const { stacks, assess } of fleets) {
        const assessment = assess(target, options)
        const end = follow(stacks, assessment)
        expect(
          [leftBehind(end, target), brokenIn(stacks, end), unplannedOf(assessment)],
          JSON.stringify(stacks),
        ).toEqual([[], [], {}])
      }
    })
  })

  it('leaves out only the stacks that could not read a producer on 1.9.8, and those that wait for them', () => {
    for (const { stacks, assess } of fleets) {
      const assessment = assess('1.9.8')
      const left = leftBehind(follow(stacks, assessment), '1.9.8')
      expect(left.sort()).toEqual(Object.keys(unplannedOf(assessment)))
      if (stacks.every(({ features }) => !features.includes('ephemeral'))) expect(left).toEqual([])
    }
  })

  it('calls a stack blocked exactly when its move alone would break a read', () => {
    for (const target of [...TARGETS, '0.13.0', '1.3.0', '1.5.6', '1.6.1', '1.6.2']) {
      for (const { stacks, assess } of fleets) {
        const [today, verdicts] = [standingToday(stacks), verdictsOf(assess(target))]
        const breaks = ({ name, version }: ModelStack) =>
          !hasReachedTarget(version, target) &&
          brokenBySomeSubset(stacks, today, { ...today, [name]: target }).length > 0
        const expected = stacks.filter(breaks).map(({ name }) => name)
        expect(Object.keys(verdicts).filter((name) => verdicts[name] === 'blocked')).toEqual(expected.sort())
      }
    }
  })

  it('exceeds the wave size limit only with a single group', () => {
    const waves = fleets.flatMap(({ assess }) => planFor(assess('1.15.9', { max_wave_size: 2 })).waves)
    const groupsOf = ({ steps }) => [...new Set(steps.map(({ group }) => group))]
    const oversized = waves.filter(({ steps }) => steps.length > 2)
    expect(oversized.map(groupsOf)).toEqual(oversized.map(() => [expect.any(String)]))
  })

  it('never moves a stack on hold, and leaves out only stacks that it reads, directly or not', () => {
    for (const { stacks, assess } of fleets) {
      const [held] = stacks
      const assessment = assess('1.15.9', { holds: [{ stacks: [held.name], reason: 'frozen' }] })
      const end = follow(stacks, assessment)
      const upstream = new Set([held])
      for (const stack of upstream)
        for (const { reader, producer } of readsIn(stacks)) if (reader === stack) upstream.add(producer)
      expect(end[held.name]).toBe(held.version)
      expect(leftBehind(end, '1.15.9').sort()).toEqual(Object.keys(unplannedOf(assessment)))
      expect([...upstream].map(({ name }) => name)).toEqual(expect.arrayContaining(leftBehind(end, '1.15.9')))
    }
  })

  it('moves a stack outside the scope only if another step waits for it', () => {
    for (const { stacks, assess } of fleets) {
      const [{ name }] = stacks
      const assessment = assess('1.15.9', { scope: [name] })
      expect(follow(stacks, assessment)[name]).toBe('1.15.9')
      const steps = stepsOf(assessment)
      const awaited = steps.flatMap(({ waitsFor }) => waitsFor.map(({ stack }) => stack))
      const needless = steps.filter(
        ({ stack, group }) => !group && !awaited.includes(stack) && assessment.view.nameOf(stack) !== name,
      )
      expect(needless.filter(({ stack }) => !steps.some((step) => step.stack === stack && step.group))).toEqual([])
    }
  })

  it('gives the same plan for the same input, and finds nothing to warn of in it', () => {
    for (const { assess } of fleets) {
      const assessment = assess('1.15.9')
      const { waves, done } = progressOf(migrationOf(assessment, 'all', new Date()), assessment.view)
      expect(planFor(assess('1.15.9'))).toEqual(planFor(assessment))
      expect([done, waves.flatMap(({ steps }) => steps.flatMap(({ warnings }) => warnings))]).toEqual([0, []])
    }
  })
})

it('breaks no further read in fleets where some are broken today, and lists whoever is left', async () => {
  for (const { stacks, assess } of await randomFleets(new Random(SEED), {
    count: 100,
    size: [3, 10],
    mayBeBroken: true,
  })) {
    for (const target of TARGETS) {
      const assessment = assess(target)
      const end = follow(stacks, assessment)
      const unplanned = Object.keys(unplannedOf(assessment))
      const stillBroken = brokenIn(stacks, end).map((read) => read.split(' ')[0])
      expect(unplanned).toEqual(expect.arrayContaining([...leftBehind(end, target), ...stillBroken]))
    }
  }
})

it('matches brute force on small fleets: the fewest waves and applies, and groups only where no order exists', async () => {
  const releases = ['0.12.31', '0.13.7', '1.3.10', '1.5.7']
  const outcomes = { ordered: 0, grouped: 0 }
  // Production would go last, at the cost of more waves.
  const shape = { count: 200, size: [3, 4], environments: ['dev', 'staging'] }
  for (const { stacks, assess } of await randomFleets(new Random(SEED), shape)) {
    const assessment = assess('1.10.5', { releases })
    const best = bestByBruteForce(stacks, '1.10.5', releases)
    const { waves, applies } = planFor(assessment).comparison.phased
    const isOrdered = !hasGroups(assessment) && planFor(assessment).unplanned.length === 0
    expect(isOrdered ? { waves, applies } : null, JSON.stringify(stacks)).toEqual(best)
    outcomes[best ? 'ordered' : 'grouped']++
  }
  expect(Math.min(outcomes.ordered, outcomes.grouped)).toBeGreaterThan(5)
})
