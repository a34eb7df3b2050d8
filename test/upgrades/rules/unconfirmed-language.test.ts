import { describe, expect, it } from 'vitest'
import { assessWith, REFUSAL, resultFor } from '../../support/evidence'
import { assessStacks, findingsOf, scanStacks, severitiesOf, unitOf, verdictsOf } from '../../support/readiness'

const RULE = 'unconfirmed-language'

describe('a name that no release has', () => {
  const UNKNOWN = {
    function: 'output "a" {\n  value = shout("a")\n}\n',
    block: 'policy "a" {}\n',
    argument: 'variable "a" {\n  frozen = true\n}\n',
    lifecycle: 'resource "terraform_data" "a" {\n  lifecycle {\n    retries = 2\n  }\n}\n',
    object: 'output "a" {\n  value = terraform.release\n}\n',
    experiment: 'terraform {\n  experiments = [telepathy]\n}\n',
  }
  const stacksOn = (spec) =>
    Object.fromEntries(Object.entries(UNKNOWN).map(([name, code]) => [name, { ...spec, code }]))
  const distinctVerdicts = async (target, spec) => [
    ...new Set(Object.values(verdictsOf(await assessStacks(target, stacksOn(spec))))),
  ]

  it('is a gap when the tool changes, and passes on an upgrade of the tool that runs it', async () => {
    expect(await distinctVerdicts('tofu-1.9.1', { version: '1.5.7' })).toEqual(['unverified'])
    expect(await distinctVerdicts('1.9.8', { version: '1.5.7' })).toEqual(['ready'])
  })

  it('is a gap when the target is older than the release that last ran the code', async () => {
    expect(await distinctVerdicts('1.9.8', { pin: '1.5.7', writtenBy: '1.13.5' })).toEqual(['unverified'])
  })

  it('is a gap in a test file, which the old release never parsed', async () => {
    const files = { 'tests/a.tftest.hcl': 'run "a" {\n  repeat = 2\n}\n' }
    const assessment = await assessStacks('1.9.8', {
      old: { version: '1.5.7', files },
      newer: { version: '1.7.5', files },
    })
    expect(verdictsOf(assessment)).toEqual({ old: 'unverified', newer: 'ready' })
    expect(findingsOf(assessment, 'old', RULE)).toMatchObject([
      { evidence: [{ file: 'old/tests/a.tftest.hcl', line: 2 }] },
    ])
  })

  it('is a gap of `language` in a backend, which `validate` does not check', async () => {
    const code = 'data "terraform_remote_state" "a" {\n  backend = "local"\n  config = { path = "a", speed = 2 }\n}\n'
    const assessment = await assessStacks('tofu-1.11.5', { app: { version: '1.5.7', code } })
    expect([RULE, 'language'].map((rule) => severitiesOf(assessment, 'app', rule))).toEqual([[], ['gap']])
  })

  it('is shown only if it is an identifier', async () => {
    const files = { 'more.tf.json': '{ "variable": { "a": { "`<b>s3cret value": 1 } } }' }
    const assessment = await assessStacks('tofu-1.9.1', { app: { version: '1.5.7', files } })
    expect(findingsOf(assessment, 'app', RULE)[0].message).toContain('`…` in `variable`')
  })
})

it('has a gap for a target in a series past the tables, and none for a later patch', async () => {
  const { assess } = await scanStacks({ app: '1.5.7' })
  expect(['1.99.0', 'tofu-1.99.0', '1.9.99', 'latest'].map((target) => verdictsOf(assess(target)).app)).toEqual([
    'unverified',
    'unverified',
    'ready',
    'ready',
  ])
  expect(severitiesOf(assess('1.99.0'), 'app', 'newer-target')).toEqual([])
})

it('has a gap for a stack on a series past the tables only when it changes tool', async () => {
  const { assess } = await scanStacks({ app: '1.99.0' })
  expect(['tofu-latest', 'latest'].map((target) => verdictsOf(assess(target)).app)).toEqual(['unverified', 'done'])
})

it('leaves 0.11 to 0.12 unverified', async () => {
  const { assess } = await scanStacks({ old: '0.11.13', newer: '0.12.17' })
  expect(verdictsOf(assess('0.12.31'))).toEqual({ old: 'unverified', newer: 'ready' })
  expect(verdictsOf(assess('0.11.15')).old).toBe('ready')
})

it('asks for the source of a provider in each module that uses it, on an upgrade that crosses 0.13', async () => {
  const source = 'terraform {\n  required_providers {\n    datadog = { source = "datadog/datadog" }\n  }\n}\n'
  const monitor = 'resource "datadog_monitor" "a" {}\n'
  const unit = `${unitOf()['terragrunt.hcl']}terraform {\n  source = "./m"\n}\n`
  const assessment = await assessStacks('0.13.7', {
    bare: { version: '0.12.31', code: monitor },
    child: {
      version: '0.12.31',
      code: `${source}module "m" {\n  source = "./m"\n}\n`,
      files: { 'm/main.tf': monitor },
    },
    sourced: { version: '0.12.31', code: source + monitor },
    official: { version: '0.12.31', code: 'resource "random_id" "a" {}\n' },
    unit: { version: '0.12.31', code: source, files: { 'terragrunt.hcl': unit, 'm/main.tf': monitor } },
    past: { version: '0.13.5', code: monitor },
  })
  const held = assessment.stacks.filter(({ findings }) => findings.some(({ rule }) => rule === RULE))
  expect(held.map(({ facts }) => facts.name)).toEqual(['bare', 'child'])
})

describe('evidence of the real binary', () => {
  const verdictsWith = async (spec, target) => {
    const scanned = await scanStacks({ app: spec })
    const outcomes = [{}, REFUSAL, { result: 'inconclusive', reason: 'download' } as const, { code: 'other' }]
    const results = outcomes.map((outcome) => resultFor(scanned, 'app', target, outcome))
    return results.map((result) => verdictsOf(assessWith(scanned, target, result)).app)
  }

  it.each([
    ['0.11 to 0.12', '0.11.14', '0.12.31'],
    ['a target past the tables', '1.5.7', '1.99.0'],
    ['a stack past the tables that changes tool', '1.99.0', 'tofu-1.11.5'],
    ['a provider without a source', { version: '0.12.31', code: 'resource "acme_tag" "a" {}\n' }, '0.13.7'],
    ['an unknown name', { version: '1.5.7', code: 'policy "a" {}\n' }, 'tofu-1.9.1'],
  ])('closes the gap of %s only if it is a pass of this code', async (_, spec, target) => {
    expect(await verdictsWith(spec, target)).toEqual(['ready', 'needs-work', 'unverified', 'unverified'])
  })

  it.each([
    [
      'a backend',
      'data "terraform_remote_state" "a" {\n  backend = "local"\n  config = { path = "a", speed = 2 }\n}\n',
    ],
    ['values', 'variable "a" {}\noutput "a" {\n  value = var.a != null && var.a.size > 0\n}\n'],
  ])('leaves a gap about %s, which `validate` does not see', async (_, code) => {
    const [afterPass] = await verdictsWith({ version: '1.13.5', code }, 'tofu-1.9.1')
    expect(afterPass).toBe('unverified')
  })
})
