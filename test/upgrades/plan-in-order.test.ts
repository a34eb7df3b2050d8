import { expect, it } from 'vitest'
import { inRepo } from '@/lib/fleet/evidence'
import { planInOrder } from '@/lib/upgrades/plan-in-order'
import { assessStacks } from '../support/readiness'

/** Each stack's versions on its way, and the file that chooses them. */
async function plan(routes: Record<string, [versions: string[], file?: string]>, config?: string) {
  const assessment = await assessStacks(
    '1.9.8',
    Object.fromEntries(Object.keys(routes).map((name) => [name, '1.5.7'])),
    config,
  )
  const { waves, unplanned } = planInOrder(assessment, ({ facts: { name } }) => {
    const [versions, file = name] = routes[name]
    return {
      steps: versions.map((to) => ({ from: '1.0.0', to, purpose: 'target', reason: '', actions: [] })),
      lines: [inRepo('live', { file, line: 1 })],
    }
  })
  const { view } = assessment
  return {
    waves: waves.map(({ steps }) =>
      steps.map(({ stack, to, group }) => `${view.nameOf(stack)} ${to}${group ? '*' : ''}`),
    ),
    unplanned: unplanned.map(({ stack, reason }) => `${view.nameOf(stack)}: ${reason}`).sort(),
  }
}

it('gives each step of a stack a wave, and keeps stacks that share a line together', async () => {
  const { waves } = await plan({ a: [['2.0.0', '3.0.0'], 'shared'], b: [['3.0.0'], 'shared'], c: [['3.0.0']] })
  expect(waves).toEqual([
    ['a 2.0.0', 'c 3.0.0'],
    ['a 3.0.0*', 'b 3.0.0*'],
  ])
})

it('upgrades production last, and follows the wave size and the scope', async () => {
  const routes = { 'dev/a': [['2.0.0']], 'dev/b': [['2.0.0']], 'prod/a': [['2.0.0']], other: [['2.0.0']] }
  const { waves } = await plan(routes, 'plan: { max_wave_size: 1, scope: [dev, prod] }')
  expect(waves).toEqual([['dev/a 2.0.0'], ['dev/b 2.0.0'], ['prod/a 2.0.0']])
})

it('leaves out a stack on hold, and those that share a line with it', async () => {
  const routes = { a: [['2.0.0'], 'shared'], b: [['2.0.0'], 'shared'], c: [['2.0.0']] }
  expect(await plan(routes, 'plan: { holds: [{ stacks: a, reason: audit }] }')).toEqual({
    waves: [['c 2.0.0']],
    unplanned: ['a: It is on hold: audit.', expect.stringMatching(/^b: It shares `shared:1` with `a`.*audit/)],
  })
})
