import { expect, it } from 'vitest'
import { output, scanUnit } from '../../modules/support'
import { fleetOf, remoteState, VALIDATION } from '../../support/readiness'
import { sensitive, upgrade } from '../module/support'

const reader = (name: string) =>
  fleetOf({
    web: { version: '1.9.8', reads: ['app'], code: output('o', `data.terraform_remote_state.read0.outputs.${name}`) },
  })
const revisions = [output('a') + output('b'), output('b')]

it('waits for the reader of an output that a unit would lose', async () => {
  const { verdict, findings } = await upgrade(revisions, {}, reader('a'), scanUnit)
  expect(verdict).toBe('blocked')
  expect(findings).toMatchObject([
    { rule: 'module-readers', evidence: [{ file: 'web/main.tf' }, { file: 'app/terragrunt.hcl' }] },
  ])
  expect((await upgrade(revisions, {}, reader('b'), scanUnit)).verdict).toBe('ready')
})

it.each([
  ['has no code', fleetOf({ web: { version: '1.9.8', reads: ['app'], code: null } })],
  ['does not parse', fleetOf({ web: { version: '1.9.8', code: 'locals {\n  a = = 1\n}\n' } })],
  [
    'reads a state that is not known',
    fleetOf({ web: { version: '1.9.8', code: `variable "key" {}\n${remoteState('r', 'var.key')}` } }),
  ],
  ['is a partner', { config: 'partners: [{ name: acme, version: 1.9.8, reads: ["s3://states/*"] }]' }],
])('doubts a reader that %s', async (_, more) => {
  expect((await upgrade(revisions, {}, more, scanUnit)).found).toEqual(['gap module-readers'])
  expect((await upgrade([output('a'), output('a')], {}, more, scanUnit)).found).toEqual([])
})

it('warns that a reader still gets an output that becomes sensitive', async () => {
  expect((await upgrade([output('a'), sensitive('a')], {}, reader('a'), scanUnit)).found).toEqual([
    'warning module-readers',
  ])
})

it.each([
  [{ version: '1.5.6' }, '1.9.8', 'blocked'],
  [{ version: '1.5.7' }, '1.9.8', 'ready'],
  [{ version: '1.5.6' }, '1.5.7', 'ready'],
])('a new validation, with a reader on %o and the stack on %s', async (web, version, verdict) => {
  expect((await upgrade(['', VALIDATION], { version }, fleetOf({ web: { ...web, reads: ['app'] } }))).verdict).toBe(
    verdict,
  )
})
