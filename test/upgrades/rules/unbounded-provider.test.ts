import { expect, it } from 'vitest'
import { assessStacks, scanStacks, severitiesOf, verdictsOf } from '../../support/readiness'

const needs = (version: string) =>
  `terraform {\n  required_providers {\n    aws = { source = "hashicorp/aws", version = "${version}" }\n  }\n}\n`
const LOCK = { '.terraform.lock.hcl': 'provider "registry.terraform.io/hashicorp/aws" {\n  version = "4.67.0"\n}\n' }

it.each([
  ['>= 4.0', ['warning']],
  ['~> 4', []],
  ['~> 4.0', []],
  ['>= 4.0, < 5', []],
])('the constraint %j gives %j', async (constraint, severities) => {
  const assessment = await assessStacks('1.9.8', { app: { version: '1.5.7', code: needs(constraint) } })
  expect([severitiesOf(assessment, 'app', 'unbounded-provider'), verdictsOf(assessment).app]).toEqual([
    severities,
    'ready',
  ])
})

it('trusts a lock file from 0.14', async () => {
  const { assess } = await scanStacks({ app: { version: '0.13.0', code: needs('>= 4.0'), files: LOCK } })
  expect(['0.13.7', '0.14.0'].map((target) => severitiesOf(assess(target), 'app', 'unbounded-provider'))).toEqual([
    ['warning'],
    [],
  ])
})
