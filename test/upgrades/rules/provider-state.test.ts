import { expect, it } from 'vitest'
import { lockedAt, stateHolding } from '../../support/providers'
import { assessStacks, findingsOf, severitiesOf } from '../../support/readiness'

const severitiesWith = async (state: string, { code = '', target = 'aws@6.46.0' } = {}) =>
  severitiesOf(await assessStacks(target, { app: { ...lockedAt('5.100.0', code), state } }), 'app', 'provider-state')

it('blocks on a removed type that only the state holds', async () => {
  const app = { ...lockedAt('5.100.0'), state: stateHolding(['module.a.aws_simpledb_domain.old', 'aws_eip.nat']) }
  const assessment = await assessStacks('aws@6', { app })
  expect(assessment.stacks[0].verdict).toBe('needs-work')
  expect(findingsOf(assessment, 'app', 'provider-state')).toMatchObject([
    {
      severity: 'blocker',
      message: expect.stringContaining('`module.a.aws_simpledb_domain.old`'),
      remedy: expect.stringContaining('5.100.0'),
    },
  ])
})

it('leaves a type that the code declares to provider-schema', async () => {
  const code = 'resource "aws_simpledb_domain" "old" {\n  name = "old"\n}\n'
  expect(await severitiesWith(stateHolding(['aws_simpledb_domain.old']), { code })).toEqual([])
})

it('is quiet about data sources, and about the types of other providers', async () => {
  expect(await severitiesWith(stateHolding(['data.aws_subnet_ids.all']))).toEqual([])
  expect(await severitiesWith(stateHolding(['awscc_thing.a'], 'hashicorp/awscc'))).toEqual([])
})

it('is a gap for a type that a later minor may have', async () => {
  expect(await severitiesWith(stateHolding(['aws_not_yet_invented.a']), { target: 'aws@6.99.0' })).toEqual(['gap'])
})
