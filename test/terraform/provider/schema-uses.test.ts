import { expect, it } from 'vitest'
import { callOf, lockedAt, summaries } from '../../support/providers'
import { findingsOf, scanStacks } from '../../support/readiness'

it('records names, and no value or key', async () => {
  const code = `resource "aws_launch_template" "web" {
  for_each      = { CANARY = 1 }
  user_data     = "CANARY"
  ebs_optimized = "CANARY"
  tags          = { CANARY = aws_launch_template.web["CANARY"].tags["CANARY"] }
  lifecycle {
    ignore_changes = [tags["CANARY"], "tags.CANARY"]
  }
}
provider "aws" {
  secret_key = "CANARY"
}
`
  const json = { resource: { aws_lambda_function: { a: { environment: { variables: { CANARY: 'CANARY' } } } } } }
  const { fleet } = await scanStacks({ app: lockedAt('5.100.0', code, { 'a.tf.json': JSON.stringify(json) }) })
  const stored = JSON.stringify([...fleet.outlines.values()].map(({ schemaUses }) => schemaUses))
  expect(stored).toMatch(/environment.*user_data.*secret_key/)
  expect(stored).not.toContain('CANARY')
})

it('reads a file again at a tag where only the local that it uses has changed', async () => {
  const main = 'resource "aws_eip" "nat" {}\noutput "a" {\n  value = local.it.vpc\n}\n'
  const tags = {
    'v1.0.0': { 'main.tf': main, 'locals.tf': 'locals {\n  it = { vpc = 1 }\n}\n' },
    'v2.0.0': { 'locals.tf': 'locals {\n  it = aws_eip.nat\n}\n' },
  }
  const stacks = { a: lockedAt('5.100.0', callOf('nat', 'v1.0.0')), b: lockedAt('5.100.0', callOf('nat', 'v2.0.0')) }
  const assessment = (await scanStacks(stacks, { modules: { nat: tags } })).assess('aws@6')
  expect(['a', 'b'].map((name) => summaries(findingsOf(assessment, name, 'provider-schema')))).toEqual([
    [],
    ['blocker main.tf:3 b/main.tf:1'],
  ])
})

it('ends on locals that refer to each other, and on very long expressions', async () => {
  const code = `resource "aws_eip" "nat" {}\nlocals {\n  a = local.b\n  b = local.a.vpc\n  c = aws_eip.nat.vpc${' + 1'.repeat(20_000)}\n}\n`
  const assessment = (await scanStacks({ app: lockedAt('5.100.0', code) })).assess('aws@6')
  expect(summaries(findingsOf(assessment, 'app', 'provider-schema'))).toEqual(['blocker app/main.tf:5'])
})
