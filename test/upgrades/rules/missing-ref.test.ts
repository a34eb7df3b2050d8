import { expect, it } from 'vitest'
import { release, USES } from '../../modules/support'
import { MODULES } from '../../support/fleet'
import { assessStacks, findingsOf, severitiesOf, verdictsOf } from '../../support/readiness'

const modules = { vpc: { 'v1.0.0': { 'main.tf': '' } } }
const calling = (repo: string, ref: string, version: string) => ({
  app: { version, code: `module "vpc" { source = "git::${MODULES}/${repo}.git?ref=${ref}" }` },
})

it.each(['1.5.7', '1.9.8'])('blocks a stack on %s whose ref the fetched repo does not have', async (version) => {
  const assessment = await assessStacks('1.9.8', calling('vpc', 'v1.0.1', version), { modules })
  expect(findingsOf(assessment, 'app', 'missing-ref')).toMatchObject([
    { severity: 'blocker', message: expect.stringContaining('v1.0.1'), evidence: [{ file: 'app/main.tf', line: 1 }] },
  ])
  expect([verdictsOf(assessment).app, severitiesOf(assessment, 'app', 'unread-module')]).toEqual(['needs-work', []])
})

it('is quiet for a ref that exists, and for a repo that could not be fetched', async () => {
  const verdictWith = async (repo: string) =>
    verdictsOf(await assessStacks('1.9.8', calling(repo, 'v1.0.0', '1.5.7'), { modules })).app
  expect([await verdictWith('vpc'), await verdictWith('elsewhere')]).toEqual(['ready', 'unverified'])
})

it.each(USES)('holds for $way', async ({ scan }) => {
  const missing = (await scan({ 'v1.0.0': release('>= 1.0') }, { ref: 'v9.0.0' })).assess('1.9.8')
  expect(findingsOf(missing, 'app', 'missing-ref')).toMatchObject([
    { severity: 'blocker', message: expect.stringContaining('has no tag, branch or commit "v9.0.0"') },
  ])
})
