import { expect, it } from 'vitest'
import { callOf, EIP, lockedAt, needs, NEW_EIP, summaries } from '../../support/providers'
import { assessStacks, findingsOf, severitiesOf, verdictsOf } from '../../support/readiness'

const eipWith = (name: string) => `resource "aws_eip" "nat" {\n  ${name} = true\n}\n`

it.each(['1.10.3', '1.9.8', 'aws@6', 'random@3.7.0', 'module:git.example.com/modules/dns@v2.0.0'])(
  'code that the locked provider refuses is a blocker for %s, said once',
  async (target) => {
    const app = lockedAt('6.46.0', EIP + callOf('dns', 'v1.0.0') + 'resource "random_id" "a" {}\n')
    const modules = { dns: { 'v1.0.0': { 'main.tf': '' }, 'v2.0.0': { 'a.tf': '' } } }
    const { stacks } = await assessStacks(target, { app }, { modules })
    expect(stacks[0].verdict).toBe('needs-work')
    expect(stacks[0].findings.filter(({ severity }) => severity === 'blocker')).toMatchObject([
      { rule: 'locked-provider', evidence: [{ file: 'app/main.tf', line: 2 }] },
    ])
  },
)

it('judges a module’s new tag against the locked provider', async () => {
  const modules = { nat: { 'v1.0.0': { 'main.tf': NEW_EIP }, 'v2.0.0': { 'main.tf': eipWith('region') } } }
  const app = lockedAt('5.100.0', callOf('nat', 'v1.0.0'))
  const assessment = await assessStacks('module:git.example.com/modules/nat@v2.0.0', { app }, { modules })
  expect(summaries(findingsOf(assessment, 'app', 'locked-provider'))).toEqual(['blocker main.tf:2 app/main.tf:1'])
})

it.each([
  ['5.100.0', 'vpc', []],
  ['6.2.0', 'vpc', ['blocker']],
  ['5.31.0', 'region', ['blocker']],
  ['5.31.0', 'never_heard_of', ['gap']],
  ['6.99.0', 'never_heard_of', ['note']],
  ['2.70.0', 'never_heard_of', []],
])('locked at %s, the argument %s gives %j', async (version, name, severities) => {
  const assessment = await assessStacks('1.10.3', { app: lockedAt(version, eipWith(name)) })
  expect(severitiesOf(assessment, 'app', 'locked-provider')).toEqual(severities)
})

it('is quiet about a name that a later minor than the schema’s has added', async () => {
  const code =
    'resource "azurerm_virtual_network_peering" "a" {\n  name = "a"\n  resource_group_name = "a"\n  virtual_network_name = "a"\n  remote_virtual_network_id = "a"\n  local_subnet_names = []\n}\n'
  const assessment = await assessStacks('1.10.3', {
    late: lockedAt('azurerm@3.117.0', code),
    early: lockedAt('azurerm@3.62.1', code),
  })
  expect(['late', 'early'].map((name) => severitiesOf(assessment, name, 'locked-provider'))).toEqual([[], ['blocker']])
})

it('takes an exact constraint for a lock, and a range for none', async () => {
  const stackWith = (constraint: string) => ({ version: '1.9.8', code: needs(constraint) + EIP })
  const assessment = await assessStacks('1.10.3', { exact: stackWith('6.46.0'), range: stackWith('>= 5.0') })
  expect(verdictsOf(assessment)).toEqual({ exact: 'needs-work', range: 'ready' })
})
