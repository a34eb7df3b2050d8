import { expect, it } from 'vitest'
import { newestKnown } from '@/lib/terraform/compatibility/releases'
import { scanStacks, severitiesOf, VALIDATION, verdictsOf } from '../../support/readiness'

it('judges a later patch like the last known one of its series, with a note', async () => {
  const { assess } = await scanStacks({
    app: { version: '1.5.6', reads: ['net'] },
    net: { version: '1.5.7', code: VALIDATION },
  })
  const [known, newer] = [assess(newestKnown('terraform').version), assess('1.9.99')]
  expect([verdictsOf(known), verdictsOf(newer)]).toEqual(Array(2).fill({ app: 'ready', net: 'blocked' }))
  expect([known, newer].map((assessment) => severitiesOf(assessment, 'app', 'newer-target'))).toEqual([[], ['note']])
  expect([known.notices, newer.notices]).toEqual([
    [],
    [expect.stringContaining('not in tfleet’s compatibility tables')],
  ])
})
