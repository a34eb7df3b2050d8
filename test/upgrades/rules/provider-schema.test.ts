import { describe, expect, it } from 'vitest'
import { assess } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import { stackNamed } from '../../support/fleet'
import { callOf, EIP, lock, lockedAt, needs, NEW_EIP, summaries, upgradeCode } from '../../support/providers'
import { assessStacks, findingsOf, scanStacks, verdictsOf } from '../../support/readiness'

const found = async (...given: Parameters<typeof upgradeCode>) =>
  summaries((await upgradeCode(...given)).findings.filter(({ rule }) => rule === 'provider-schema'))
const api = (more = '') => `resource "aws_api_gateway_deployment" "api" {\n  rest_api_id = "a"\n  ${more}\n}\n`
const API = 'aws_api_gateway_deployment.api'
const output = (value: string) => `output "value" {\n  value = ${value}\n}\n`

it('names the schema, the argument and what replaces it', async () => {
  const [finding] = (await upgradeCode(EIP)).findings
  expect(finding.message).toBe('The schema of `hashicorp/aws` 6.46.0 has no argument `aws_eip.vpc`.')
  expect(finding.remedy).toBe('Use `domain` instead.')
})

it('is not made unverified by inputs that are not known', async () => {
  const code = 'variable "n" {}\nresource "aws_eip" "nat" {\n  count = var.n\n  domain = var.n\n}\n'
  expect((await upgradeCode(code)).verdict).toBe('ready')
})

describe('an attribute that is read', () => {
  it.each([
    ['count = 1', `${API}[*].invoke_url`],
    ['count = 1', `${API}.*.invoke_url[0]`],
    ['count = 1', `${API}.0.invoke_url`],
    ['count = 1', `one(${API}).invoke_url`],
    ['count = 1', `element(concat(${API}, []), 0).invoke_url`],
    ['count = 1', `(true ? ${API}[0] : null).invoke_url`],
    ['for_each = {}', `{ for name, each in ${API} : name => each.invoke_url }`],
    ['for_each = {}', `values(${API})[*].invoke_url`],
    ['for_each = {}', `"%{ for each in ${API} }\${each.invoke_url}%{ endfor }"`],
    ['', `try(null, ${API}[*].invoke_url)`],
  ])('with %j in %s is a blocker', async (repeat, value) => {
    expect(await found(api(repeat) + output(value))).toEqual(['blocker app/main.tf:6'])
  })

  it.each([
    ['count = 1', `${API}[*].id[0]`],
    ['', `${API}["triggers"].invoke_url`],
    ['', `${API}.triggers.invoke_url`],
    ['', `lookup(${API}, "invoke_url", "")`],
  ])('with %j in %s is not', async (repeat, value) => {
    expect(await found(api(repeat) + output(value))).toEqual([])
  })

  it('is followed through a local in another file', async () => {
    const files = { 'locals.tf': `locals {\n  all = ${API}\n  first = local.all[0]\n}\n` }
    expect(await found(api('count = 1') + output('local.first.invoke_url'), { files })).toEqual([
      'blocker app/main.tf:6',
    ])
  })

  it('is followed through each.value and the iterator of a dynamic block', async () => {
    const users = `resource "aws_eip" "nat" {\n  for_each = ${API}\n  domain = each.value.invoke_url\n  dynamic "timeouts" {\n    for_each = ${API}\n    iterator = it\n    content {\n      read = it.value.execution_arn\n    }\n  }\n}\n`
    expect((await found(api('for_each = {}') + users)).sort()).toEqual([
      'blocker app/main.tf:12',
      'blocker app/main.tf:7',
    ])
  })

  it('is followed through the output of a module', async () => {
    const code = 'module "api" {\n  source = "./api"\n}\n' + output('module.api.value.invoke_url')
    const files = { 'api/main.tf': api('count = 1') + output(`${API}[0]`) }
    expect(await found(code, { files })).toEqual(['blocker app/main.tf:5'])
  })

  it('is a warning where try hides the error', async () => {
    expect(await found(api('count = 1') + output(`try(${API}[*].invoke_url, [])`))).toEqual(['warning app/main.tf:6'])
  })
})

describe('the files of a module', () => {
  const lacking = 'resource "aws_s3_bucket_policy" "logs" {\n  bucket = "logs"\n}\n'

  it('count an argument that an override file gives', async () => {
    const override = (name: string) => ({
      'a_override.tf': `resource "aws_s3_bucket_policy" "logs" {\n  ${name} = "a"\n}\n`,
    })
    expect(await found(lacking)).toEqual(['blocker app/main.tf:1'])
    expect(await found(lacking, { files: override('policy') })).toEqual([])
    expect(await found(lacking, { files: override('gone') })).toEqual([
      'blocker app/a_override.tf:2',
      'blocker app/main.tf:1',
    ])
  })

  it('may be JSON, where only the schema tells a block from a map', async () => {
    const inJson = (body: object) => ({
      'web.tf.json': JSON.stringify({ resource: { aws_launch_template: { web: body } } }),
    })
    const sound = {
      tags: { any: 'a' },
      monitoring: [{ enabled: true }],
      placement: [],
      dynamic: { cpu_options: { for_each: [], content: { core_count: 1 } } },
    }
    expect(await found('', { files: inJson(sound) })).toEqual([])
    expect(await found('', { files: inJson({ monitoring: { gone: true } }) })).toEqual(['blocker app/web.tf.json:1'])
    const removed = { dynamic: { elastic_gpu_specifications: { for_each: [], content: { type: 'a' } } } }
    expect((await upgradeCode('', { files: inJson(removed) })).findings[0].message).toContain(
      'elastic_gpu_specifications',
    )
  })

  it('name a nested argument of a JSON file by the earlier schema', async () => {
    const settings = { tier: 'a', ip_configuration: { require_ssl: true } }
    const resource = { google_sql_database_instance: { main: { database_version: 'a', settings } } }
    const files = { 'db.tf.json': JSON.stringify({ resource }) }
    const { findings } = await upgradeCode('', { from: 'google@5.42.0', to: 'google@6', files })
    expect(findings[0].message).toContain('`google_sql_database_instance.settings.ip_configuration.require_ssl`')
  })

  it('belong to the provider that their local name stands for', async () => {
    const code = 'resource "aws_eip" "nat" {\n  provider = other.east\n  vpc = true\n}\n'
    expect(await found(code, { files: { 'other.tf': needs('>= 1', 'acme/aws', 'other') } })).toEqual([])
    expect(await found(code, { files: { 'other.tf': needs('>= 1', 'hashicorp/aws', 'other') } })).toEqual([
      'blocker app/main.tf:3',
    ])
  })

  it('include those that Terragrunt generates, and not those that they replace', async () => {
    const generate = (path: string, text: string) =>
      `generate "a" {\n  path = "${path}"\n  if_exists = "overwrite"\n  contents = <<EOF\n${text}EOF\n}\n`
    const source = 'terraform {\n  source = "../module"\n}\n'
    const provider = 'provider "aws" {\n  endpoints {\n    opsworks = "a"\n  }\n}\n'
    const assessment = await assessStacks(
      'aws@6',
      {
        adds: lockedAt('5.100.0', '', { 'terragrunt.hcl': generate('provider.tf', provider) }),
        replaces: lockedAt('5.100.0', '', { 'terragrunt.hcl': source + generate('eip.tf', NEW_EIP) }),
        keeps: lockedAt('5.100.0', '', { 'terragrunt.hcl': source }),
      },
      { files: { 'module/eip.tf': EIP } },
    )
    expect(
      ['adds', 'replaces', 'keeps'].map((name) => summaries(findingsOf(assessment, name, 'provider-schema'))),
    ).toEqual([['blocker adds/terragrunt.hcl:1'], [], ['blocker module/eip.tf:2']])
  })
})

it('names the nearest tag of a module whose code the provider accepts', async () => {
  const modules = {
    nat: {
      'v1.0.0': { 'main.tf': EIP },
      'v1.1.0': { 'a.tf': '' },
      'v2.0.0': { 'main.tf': NEW_EIP },
      'v3.0.0': { 'b.tf': '' },
    },
  }
  const assessment = await assessStacks('aws@6', { app: lockedAt('5.100.0', callOf('nat', 'v1.0.0')) }, { modules })
  const [finding] = findingsOf(assessment, 'app', 'provider-schema')
  expect(summaries([finding])).toEqual(['blocker main.tf:2 app/main.tf:1'])
  expect(finding.remedy).toMatch(/^Use `v2.0.0`, the nearest tag that works with 6.46.0/)
})

describe('with the schema of another minor', () => {
  const unknown = 'resource "aws_eip" "nat" {\n  not_yet_invented = true\n}\n'

  it.each(['6.0.0', '6.99.0'])(
    'a name that the major removed blocks %s, and an unknown one is a gap',
    async (version) => {
      const to = `aws@${version}`
      expect([await found(EIP, { to }), await found(unknown, { to })]).toEqual([
        ['blocker app/main.tf:2'],
        ['gap app/main.tf:2'],
      ])
      expect((await upgradeCode(EIP, { to })).findings[0].message).toContain(`6.46.0, used for ${version},`)
    },
  )

  it('a name that came with the major is a gap for an older minor, unless the stack runs with it today', async () => {
    const code = 'resource "aws_eip" "nat" {\n  region = "eu-west-1"\n}\n'
    const stacks = { floating: { version: '1.9.8', code: needs('>= 5.0') + code }, locked: lockedAt('6.0.0', code) }
    const scanned = await scanStacks(stacks)
    expect(verdictsOf(scanned.assess('aws@6.2.0'))).toEqual({ floating: 'unverified', locked: 'ready' })
    expect(verdictsOf(scanned.assess('aws@6.46.0'))).toEqual({ floating: 'ready', locked: 'ready' })
  })
})

it('is a gap without a schema, while constraints are still judged', async () => {
  const held = { 'held/main.tf': needs('~> 3.0', 'hashicorp/random') }
  const assessment = await assessStacks('random@4.0.0', {
    plain: lockedAt('random@3.6.0'),
    held: lockedAt('random@3.6.0', 'module "a" {\n  source = "./held"\n}\n', held),
    there: lockedAt('random@4.0.0'),
  })
  expect(verdictsOf(assessment)).toEqual({ plain: 'unverified', held: 'needs-work', there: 'done' })
  expect(findingsOf(assessment, 'plain', 'provider-schema')[0].remedy).toContain(
    '--provider-schema hashicorp/random@4.0.0=FILE',
  )
})

it.each(['aws@6', '1.10.3'])('is a gap for %s where an earlier release stored the outline', async (target) => {
  const { fleet, config } = await scanStacks({ app: { version: '1.9.8', code: NEW_EIP, files: lock('5.100.0') } })
  const outlines = new Map([...fleet.outlines].map(([id, { schemaUses: _, ...outline }]) => [id, outline]))
  const assessment = assess({ ...fleet, outlines }, parseTarget(target), config.policy, new Date())
  expect(stackNamed(assessment, 'app')).toMatchObject({ verdict: 'unverified', findings: [{ remedy: 'Scan again.' }] })
})
