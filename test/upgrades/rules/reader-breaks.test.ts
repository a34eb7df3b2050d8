import { expect, it } from 'vitest'
import { READ_RULES, type ReadRule } from '@/lib/terraform/compatibility/state-reads'
import { releaseFrom } from '@/lib/terraform/version'
import { fixTitle } from '@/lib/upgrades/fix'
import { MODULES } from '../../support/fleet'
import { assessStacks, CHECK, EPHEMERAL, findingsOf, scanStacks, VALIDATION, verdictsOf } from '../../support/readiness'

const fleet = (reader: string, code = VALIDATION, producer = '1.2.9') => ({
  app: { version: reader, reads: ['net'] },
  net: { version: producer, code },
})

it.each([
  ['state-format', '0.11.13', '0.11.14', '0.12.31', '', '0.11.13'],
  ['newer-version', '0.12.29', '0.12.30', '0.12.31', '', '0.12.17'],
  ['newer-version', '0.13.5', '0.13.6', '1.9.8', '', '0.13.5'],
  ['check-results', '1.3.9', '1.3.10', '1.5.7', CHECK, '1.2.9'],
  ['check-results', '1.4.6', '1.4.7', '1.5.0', CHECK, '1.2.9'],
  ['validation-results', '1.5.6', '1.5.7', '1.7.0', VALIDATION, '1.2.9'],
  ['validation-results', '1.5.6', '1.5.7', 'tofu-1.6.2', VALIDATION, '1.2.9'],
  ['ephemeral-results', '1.9.8', '1.10.0', '1.10.0', EPHEMERAL, '1.2.9'],
  ['ephemeral-results', 'tofu-1.10.10', 'tofu-1.11.0', '1.10.0', EPHEMERAL, '1.2.9'],
])(
  '%s: blocks for a reader on %s, and not on %s, when moving to %s',
  async (rule, last, safe, target, code, producer) => {
    const assessment = await assessStacks(target, {
      ...fleet(last, code, producer),
      safe: { version: safe, reads: ['net'] },
    })
    expect(findingsOf(assessment, 'net', 'reader-breaks')).toMatchObject([
      {
        severity: 'blocker',
        related: ['app'],
        message: expect.stringContaining(READ_RULES[rule as ReadRule].cause),
        fix: { kind: 'upgrade-reader', reader: { name: 'app' }, to: releaseFrom(safe) },
      },
    ])
    expect(verdictsOf(assessment).net).toBe('blocked')
  },
)

it('blocks on the releases that record validations, which 1.6.2 to 1.6.6 do not', async () => {
  const { assess } = await scanStacks(fleet('1.5.6'))
  const targets = ['1.5.7', '1.6.0', '1.6.1', '1.6.2', '1.6.6', '1.7.0']
  expect(targets.filter((target) => verdictsOf(assess(target)).net === 'blocked')).toEqual(['1.6.0', '1.6.1', '1.7.0'])
})

it('names the smallest fix, the alternatives, and the lines of both ends', async () => {
  const [finding] = findingsOf(await assessStacks('1.9.8', fleet('1.5.6')), 'net', 'reader-breaks')
  expect(finding.remedy).toBe(
    'Upgrade `app` to 1.5.7 first. Or stay on 1.6.6 for now, or remove the validations of `var.size`.',
  )
  expect(finding.evidence).toMatchObject([
    { file: 'app/main.tf', line: 9 },
    { file: 'net/main.tf', line: 3 },
  ])
})

it('finds a validation in a module of a module', async () => {
  const tag = { 'main.tf': 'module "inner" {\n  source = "./inner"\n}\n', 'inner/main.tf': VALIDATION }
  const call = `module "vpc" {\n  source = "git::${MODULES}/vpc.git?ref=v1.0.0"\n}\n`
  const assessment = await assessStacks('1.9.8', fleet('1.5.6', call), { modules: { vpc: { 'v1.0.0': tag } } })
  expect(findingsOf(assessment, 'net', 'reader-breaks')[0].evidence[1]).toMatchObject({
    file: 'inner/main.tf',
    module: { ref: 'v1.0.0' },
  })
})

it('blocks a stack whose pin was bumped too early, rather than call it done', async () => {
  const net = { pin: '1.9.8', writtenBy: '1.5.7', code: VALIDATION }
  expect(verdictsOf(await assessStacks('1.9.8', { ...fleet('1.5.6'), net })).net).toBe('blocked')
})

it('blocks for a partner, and for a state without code', async () => {
  const partners = 'partners: [{ name: acme, version: 1.4.6, reads: ["s3://states/net*"] }]'
  const assessment = await assessStacks(
    '1.9.8',
    { ...fleet('1.5.6'), app: { version: '1.5.6', code: null, reads: ['net'] } },
    partners,
  )
  expect(findingsOf(assessment, 'net', 'reader-breaks').map(({ fix }) => fixTitle(fix))).toEqual([
    expect.stringMatching(/^Upgrade `.*app.*` to 1\.5\.7$/),
    'Ask the partner `acme` to upgrade to 1.4.7',
  ])
})

it.each([
  ['a producer with no validation', fleet('1.5.6', '')],
  ['a reader from before check results', fleet('1.2.9')],
  ['a check block and a 1.5.6 reader', fleet('1.5.6', CHECK, '1.5.6')],
  ['a stack that reads itself', { net: { version: '1.5.6', code: VALIDATION, reads: ['net'] } }],
])('is quiet for %s', async (_, stacks) => {
  expect(verdictsOf(await assessStacks('1.9.8', stacks)).net).toBe('ready')
})
