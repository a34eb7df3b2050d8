import { describe, expect, it } from 'vitest'
import { callOf, lock, needs, summaries } from '../../support/providers'
import { assessStacks, findingsOf, scanStacks, verdictsOf } from '../../support/readiness'

const withModule = (own: string, inModule: string, files = {}, version = '1.5.7') => ({
  version,
  code: `${needs(own)}module "a" {\n  source = "./a"\n}\n`,
  files: { 'a/main.tf': needs(inModule), ...files },
})

describe('whatever the target', () => {
  it.each(['1.9.8', 'tofu-1.9.1', 'aws@6', 'random@3.7.0', 'module:git.example.com/modules/dns@v2.0.0'])(
    'a root at ~> 4.67 that calls a module needing >= 6.0 is not ready for %s',
    async (target) => {
      const code =
        needs('~> 4.67') + callOf('vpc', 'v6.0.0') + callOf('dns', 'v1.0.0') + 'resource "random_id" "a" {}\n'
      const modules = {
        vpc: { 'v6.0.0': { 'main.tf': needs('>= 6.0') } },
        dns: { 'v1.0.0': { 'main.tf': '' }, 'v2.0.0': { 'a.tf': '' } },
      }
      const assessment = await assessStacks(target, { app: { version: '1.5.7', code } }, { modules })
      expect(verdictsOf(assessment).app).toBe('needs-work')
      expect(summaries(findingsOf(assessment, 'app', 'provider-conflict'))).toEqual([
        'blocker app/main.tf:3 main.tf:3 app/main.tf:9',
      ])
    },
  )
})

it.each([
  ['~> 4.67', '>= 4.0', null],
  ['> 4.0.0', '< 4.0.2', null],
  ['~> 4', '>= 5.0', 'no version of'],
  ['4.67.0', '!= 4.67.0', 'no version of'],
  ['~> 4.x', '>= 4.0', 'not a valid'],
  ['v4.67.0', '>= 4.0', 'not a valid'],
])('%j and %j give %j', async (own, inModule, message) => {
  const findings = findingsOf(
    await assessStacks('1.9.8', { app: withModule(own, inModule) }),
    'app',
    'provider-conflict',
  )
  expect(findings.map((finding) => finding.message)).toEqual(message ? [expect.stringContaining(message)] : [])
})

it('reads ~> 4 as 0.12 does, for that release', async () => {
  const assessment = await assessStacks('0.12.31', { app: withModule('~> 4', '>= 5.0', {}, '0.12.20') })
  expect(findingsOf(assessment, 'app', 'provider-conflict')).toEqual([])
})

it('finds a lock file that the constraints refuse, unless updating it is the upgrade', async () => {
  const { assess } = await scanStacks({ app: withModule('~> 6.0', '>= 4.0', lock('5.100.0')) })
  expect(summaries(findingsOf(assess('1.9.8'), 'app', 'provider-conflict'))).toEqual([
    'blocker app/main.tf:3 app/.terraform.lock.hcl:1',
  ])
  expect(['aws@6', 'aws@5'].map((target) => verdictsOf(assess(target)).app)).toEqual(['ready', 'needs-work'])
})
