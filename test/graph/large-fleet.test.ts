import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { writeLargeFleet } from '@/scripts/bench/large-fleet'
import { scanConfig } from '../support/fleet'
import { temporaryDirectory } from '../support/temporary'

it.each([
  { stacks: 300, seed: 7 },
  { stacks: 25, seed: 1, unitShare: 1 },
  { stacks: 90, seed: 2, unitShare: 0 },
])('a scan finds what the generator says that it wrote for %j', async (options) => {
  const written = writeLargeFleet(temporaryDirectory(), options)
  const { fleet, assess } = await scanConfig(written.config)
  const blocked = assess('1.9.8').stacks.filter(({ verdict }) => verdict === 'blocked')

  expect(fleet.problems).toEqual([])
  expect(fleet.stacks).toHaveLength(options.stacks)
  for (const [kind, count] of Object.entries(written.edges))
    expect(fleet.edges.filter((edge) => edge.kind === kind)).toHaveLength(count)
  expect(blocked.map(({ facts }) => facts.name).sort()).toEqual(written.blocked)
  expect(written.blocked.length > 0).toBe(written.units < written.stacks)
  expect(fleet.moduleRepos.map(({ tags }) => tags.length)).toEqual(written.units > 0 ? [70] : [])
})

it('writes the same fleet for the same seed, and another for another', () => {
  const [first, again, other] = [1, 1, 2].map((seed) => {
    const { config, blocked, edges } = writeLargeFleet(temporaryDirectory(), { stacks: 120, seed })
    const unit = readFileSync(join(dirname(config), 'live/payments/dev/eu-west-1/vpc/terragrunt.hcl'), 'utf8')
    return { blocked, edges, unit }
  })
  expect(again).toEqual(first)
  expect(other).not.toEqual(first)
})
