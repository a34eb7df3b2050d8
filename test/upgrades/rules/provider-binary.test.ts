import { expect, it } from 'vitest'
import { needs, schemaJson } from '../../support/providers'
import { assessStacks, findingsOf, severitiesOf, unplannedOf } from '../../support/readiness'

it('says that a provider of protocol 5 needs 0.12', async () => {
  const code = 'provider "aws" {\n  version = "~> 2.0"\n}\n'
  const assessment = await assessStacks('aws@3', {
    old: { version: '0.11.14', code },
    newer: { version: '0.12.31', code },
  })
  expect(findingsOf(assessment, 'old', 'provider-binary')).toMatchObject([
    {
      severity: 'blocker',
      message: expect.stringContaining('needs Terraform 0.12.0 or later. The stack runs 0.11.14'),
    },
  ])
  expect(findingsOf(assessment, 'newer', 'provider-binary')).toEqual([])
  expect(unplannedOf(assessment)).toEqual({ old: expect.stringContaining('needs a newer binary') })
})

it('takes nested attributes in a schema for protocol 6, which needs 1.0', async () => {
  const nested = { optional: true, nested_type: { nesting_mode: 'single', attributes: {} } }
  const more = {
    files: { 'schema.json': schemaJson('acme/zone', { zone_record: { settings: nested } }) },
    config: 'provider_schemas: { acme/zone@5.0.0: live/schema.json }',
  }
  const code = needs('~> 4.0', 'acme/zone')
  const stacks = {
    old: { version: '0.14.11', code },
    unknown: { code },
    current: { version: '1.0.0', code },
    tofu: { version: 'tofu-1.6.0', code },
  }
  const assessment = await assessStacks('acme/zone@5', stacks, more)
  expect(Object.keys(stacks).map((name) => severitiesOf(assessment, name, 'provider-binary'))).toEqual([
    ['blocker'],
    ['gap'],
    [],
    [],
  ])
})
