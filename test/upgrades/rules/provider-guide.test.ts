import { expect, it } from 'vitest'
import { GUIDE_CHANGES } from '@/lib/terraform/provider/guides'
import { REPLACEMENTS } from '@/lib/terraform/provider/replacements'
import { ProviderSchema } from '@/lib/terraform/provider/schema'
import { memberAt } from '@/lib/terraform/provider/schema-faults'
import { SHIPPED_SCHEMAS } from '@/lib/terraform/provider/shipped'
import { summaries, upgradeCode } from '../../support/providers'

const found = async (...given: Parameters<typeof upgradeCode>) =>
  (await upgradeCode(...given)).findings.filter(({ rule }) => rule === 'provider-guide')
const database = (attribute: string) =>
  `resource "aws_db_instance" "main" {\n  instance_class = "a"\n}\noutput "a" {\n  value = aws_db_instance.main.${attribute}\n}\n`

it('warns of a new meaning only where it is read, and only on the way past that major', async () => {
  const [finding] = await found(database('id'), { from: '4.67.0' })
  expect(summaries([finding])).toEqual(['warning app/main.tf:5'])
  expect(finding.remedy).toMatch(/`identifier`.*https:\/\/registry\.terraform\.io\/.*\/version-5-upgrade$/)
  expect(await found(database('arn'), { from: '4.67.0' })).toEqual([])
  expect(await found(database('id'), { from: '5.0.0' })).toEqual([])
  expect(await found(database('id'), { from: '3.74.1', to: 'aws@4' })).toEqual([])
})

it.each([
  ['1', ['blocker app/main.tf:2']],
  ['"0"', ['blocker app/main.tf:2']],
  ['var.flag', ['warning app/main.tf:2']],
  ['"true"', []],
  ['null', []],
])('a stricter argument that is given %s gives %j', async (value, expected) => {
  expect(summaries(await found(`resource "aws_launch_template" "web" {\n  ebs_optimized = ${value}\n}\n`))).toEqual(
    expected,
  )
})

it('warns of a new default only where the argument is left out', async () => {
  const cluster = (more: string) => `resource "aws_redshift_cluster" "a" {\n  encrypted = true\n  ${more}\n}\n`
  expect((await found(cluster(''))).map(({ message }) => message)).toEqual([
    expect.stringContaining('publicly_accessible'),
  ])
  expect(await found(cluster('publicly_accessible = false'))).toEqual([])
})

it('knows of a change that was taken back', async () => {
  const bucket = 'resource "aws_s3_bucket" "logs" {\n  acl = "private"\n}\n'
  const verdictAt = async (to: string) => (await upgradeCode(bucket, { from: '3.74.1', to })).verdict
  expect([await verdictAt('aws@4.8.0'), await verdictAt('aws@4.9.0')]).toEqual(['needs-work', 'ready'])
})

it('has in its tables only names that a real provider has', () => {
  const schemas = SHIPPED_SCHEMAS.map((packed) => new ProviderSchema(packed))
  const names = [
    ...GUIDE_CHANGES.flatMap(({ type, paths }) => paths.map((path) => `${type}.${path}`)),
    ...REPLACEMENTS.keys(),
  ]
  const pathOf = (name: string) => name.split(/(?<!^data)\./)
  expect(names.filter((name) => !schemas.some((schema) => memberAt(schema, pathOf(name))))).toEqual([])
})
