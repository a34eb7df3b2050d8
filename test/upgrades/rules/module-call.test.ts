import { expect, it } from 'vitest'
import { assess } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import { migrationOf, progressOf } from '@/lib/upgrades/migrations'
import { call, localCall, output, scanCaller, scanUnit, variable } from '../../modules/support'
import { assessStacks } from '../../support/readiness'
import { CALL_CASES } from '../module/call-cases'
import { at, needsProvider, outcomeOf, tagsOf, upgrade } from '../module/support'

it.each(CALL_CASES)('$name', async ({ root, child, fault }) => {
  const files = { 'm/main.tf': child }
  const { verdict, text } = outcomeOf(await assessStacks('1.9.8', { app: { version: '1.5.7', code: root, files } }))
  expect(verdict).toBe(fault ? 'needs-work' : 'ready')
  expect(text).toContain(fault ?? '')
})

it('gives the line of the call, and the line that reads a missing output', async () => {
  const code = localCall('m', 'size = 1') + output('o', 'module.m.id')
  const app = { version: '1.5.7', code, files: { 'm/main.tf': '# Nothing' } }
  expect(outcomeOf(await assessStacks('1.9.8', { app })).findings).toMatchObject([
    { rule: 'module-call', evidence: [{ file: 'app/main.tf', line: 1 }, { line: 6 }] },
  ])
})

it('puts the correction into the plan, and takes no pin for done without it', async () => {
  const app = (pin) => ({ app: { version: '1.5.7', pin, code: localCall('m'), files: { 'm/main.tf': variable('a') } } })
  const migration = migrationOf(await assessStacks('1.9.8', app('1.5.7')), 'Upgrade', new Date())
  expect(migration.plan.waves[0].steps[0].actions[0]).toMatchObject({
    kind: 'code',
    text: expect.stringContaining('`a`'),
  })
  expect(progressOf(migration, (await assessStacks('1.9.8', app('1.9.8'))).view).done).toBe(0)
})

it('finds a wrong call within a module from another repo', async () => {
  const tags = { 'v1.0.0': { 'main.tf': localCall('kid'), 'kid/main.tf': variable('size') } }
  const { findings } = outcomeOf((await scanCaller(tags)).assess('1.9.8'))
  expect(findings).toMatchObject([{ severity: 'blocker', evidence: [{ module: { ref: 'v1.0.0' } }, { repo: 'live' }] }])
})

it('says nothing of a module that does not parse, or of a reference that an override replaces', async () => {
  const broken = { version: '1.5.7', code: localCall('m', 'a = 1'), files: { 'm/main.tf': 'variable "a" {' } }
  const files = { 'm/main.tf': output('id'), 'override.tf': output('o', 'module.m.id') }
  const overridden = { version: '1.5.7', code: localCall('m') + output('o', 'module.m.old'), files }
  const assessment = await assessStacks('1.9.8', { broken, overridden })
  expect(outcomeOf(assessment, 'broken').found).toEqual(['gap unreadable-code'])
  expect(outcomeOf(assessment, 'overridden').found).toEqual([])
})

it('lets a unit pass an input that its source lacks, and doubts one that only CI could give', async () => {
  const judge = async (inputs, config = '') =>
    outcomeOf((await scanUnit(tagsOf(variable('size')), { inputs }, { config })).assess('1.9.8')).found
  expect(await judge('size = 1\nother = 2')).toEqual([])
  expect(await judge('')).toEqual(['gap module-call'])
  expect(await judge('', 'repos: [{ source: live, env: { TF_VAR_size: "1" } }]')).toEqual([])
})

it('takes an input for given when a CI file sets it', async () => {
  const workflow = 'on: push\nenv:\n  TF_VAR_size: ${{ secrets.SIZE }}\njobs: {}\n'
  const files = { '.github/workflows/apply.yml': workflow }
  const scanned = await scanUnit(tagsOf(variable('size') + variable('zone')), {}, { files })
  expect(outcomeOf(scanned.assess('1.9.8')).text).toContain('the required input `zone` by')
})

it('needs a unit to configure the aliases of its source', async () => {
  const tags = tagsOf(needsProvider('configuration_aliases = [aws.east]'))
  const files = { 'providers.tf': 'provider "aws" {\n  alias = "east"\n  region = "us-east-1"\n}\n' }
  expect(outcomeOf((await scanUnit(tags)).assess('1.9.8')).found).toContain('blocker module-call')
  expect(outcomeOf((await scanUnit(tags, { files })).assess('1.9.8')).verdict).toBe('ready')
})

it('judges the code after the upgrade for a module target', async () => {
  expect((await upgrade(['', variable('a')], { inputs: 'a = 1' })).found).toEqual([])
  expect((await upgrade([variable('a'), variable('a')])).found).toEqual(['blocker module-call'])
  expect((await upgrade(['', ''], { code: call('v2.0.0', 'a = 1', { name: 'b' }) })).found).toEqual([
    'blocker module-call',
  ])
})

it('doubts code that an earlier release stored', async () => {
  const { fleet, config } = await scanCaller(tagsOf(output('a'), output('a') + output('b')))
  const outlines = new Map(
    [...fleet.outlines].map(([id, { providerAliases, sensitiveOutputs, ...outline }]) => [
      id,
      { ...outline, calls: outline.calls.map(({ details, ...rest }) => rest) },
    ]),
  )
  const judge = (target) =>
    outcomeOf(assess({ ...fleet, outlines }, parseTarget(target), config.policy, new Date())).found
  expect(judge('1.9.8')).toEqual(['gap module-call'])
  expect(judge(at('latest'))).toEqual(['gap module-interface', 'gap module-call'])
})
