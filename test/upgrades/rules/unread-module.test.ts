import { expect, it } from 'vitest'
import { call, release, scanCaller } from '../../modules/support'
import { assessStacks, findingsOf, verdictsOf } from '../../support/readiness'

const findings = (assessment) => findingsOf(assessment, 'app', 'unread-module')

it('a module that a module calls is a gap too, once for all calls', async () => {
  const calls = ['a', 'b'].map((name) => call('v1.0.0', '', { name, repo: 'absent' })).join('')
  const assessment = (await scanCaller({ 'v1.0.0': release('>= 1.0', calls) })).assess('1.9.8')
  expect(verdictsOf(assessment)).toEqual({ app: 'unverified' })
  expect(findings(assessment)).toMatchObject([{ evidence: [{ module: { ref: 'v1.0.0' }, line: 1 }, { line: 5 }] }])
})

it.each([
  ['"./absent"', 'there are no Terraform files'],
  ['"s3::https://s3.amazonaws.com/bucket/vpc.zip"', 'not s3 sources'],
  ['"acme/vpc/aws"', 'the scan is offline'],
  ['var.source', 'its source is not known'],
])('the source %s is a gap that says why', async (source, reason) => {
  const assessment = await assessStacks('1.9.8', {
    app: { version: '1.3.9', code: `module "m" {\n  source = ${source}\n}\n` },
  })
  expect(findings(assessment)).toMatchObject([{ severity: 'gap', message: expect.stringContaining(reason) }])
})

it.each([
  ['"../../outside"', 'Correct the path'],
  ['"https://example.com/vpc.zip"', 'by hand'],
  ['"acme/vpc/aws"', 'without `--offline`'],
  ['var.source', 'Write the source and version out'],
])('the finding and the problem for the source %s give the remedy that fits', async (source, remedy) => {
  const assessment = await assessStacks('1.9.8', {
    app: { version: '1.3.9', code: `module "m" {\n  source = ${source}\n}\n` },
  })
  const fitting = [{ remedy: expect.stringContaining(remedy) }]
  expect(findings(assessment)).toMatchObject(fitting)
  expect(assessment.view.fleet.problems.filter(({ kind }) => kind === 'unread-module')).toMatchObject(fitting)
})
