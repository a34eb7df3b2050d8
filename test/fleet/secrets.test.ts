import { describe, expect, it } from 'vitest'
import { NO_CODE_READING } from '@/lib/fleet/readings'
import { type FleetSpec, MODULES, scanConfig, writeFleet } from '../support/fleet'
import { git, makeRepo } from '../support/git'
import { asJson, readFirstRepo } from '../support/readings'
import { backend, EMPTY_BACKEND, problems, read, readsOf, repoSettings, ROOT_HCL, unit } from './support'

/** Module identities are folded to lower case, so this is too. Every planted value starts with it. */
const SECRET = 'hunter2'
const QUOTED = `"${SECRET}"`

/** Everything that a scan would store. `marker` proves that the place of the secret was really read. */
async function expectNoSecret(spec: FleetSpec | string, marker: string) {
  const file = typeof spec === 'string' ? spec : writeFleet(spec)
  const { fleet } = await scanConfig(file)
  const { reading, status } = await readFirstRepo(file, NO_CODE_READING)
  expect(asJson(fleet)).toContain(marker)
  expect(asJson([fleet, reading, status]).match(new RegExp(`.{0,80}${SECRET}.{0,40}`, 'gi'))).toBeNull()
  return fleet
}

it('keeps no input, local, variable, output or resource argument', async () => {
  const main = `
    variable "given" {}
    variable "fallback" {
      type        = object({ token = optional(string, ${QUOTED}) })
      default     = { token = ${QUOTED} }
      description = ${QUOTED}
      validation {
        condition     = var.fallback.token != ${QUOTED}
        error_message = ${QUOTED}
      }
    }
    locals { token = ${QUOTED} }
    provider "aws" { secret_key = ${QUOTED} }
    resource "null_resource" "a" {
      for_each = { visible = var.given }
      triggers = { token = ${QUOTED} }
    }
    import {
      to = null_resource.a["visible"]
      id = ${QUOTED}
    }
    output "token" { value = ${QUOTED} }`
  const call = `module "a" {\n  source = "git::${MODULES}/a.git?ref=v1"\n  given = ${QUOTED}\n}\n`
  const unitBody = `
    locals { token = ${QUOTED} }
    iam_web_identity_token = ${QUOTED}
    terraform {
      source = "git::${MODULES}/a.git?ref=v1"
      extra_arguments "a" {
        commands  = ["init", "plan"]
        arguments = ["-var=flag=${SECRET}", "-backend-config=secret_key=${SECRET}", "-backend-config=${SECRET}", "-var", ${QUOTED}]
        env_vars  = { TF_VAR_environment = ${QUOTED}, AWS_SECRET_ACCESS_KEY = ${QUOTED} }
      }
      before_hook "a" {
        commands = ["plan"]
        execute  = ["login", ${QUOTED}]
      }
    }
    dependency "a" {
      config_path  = "../plain"
      mock_outputs = { token = ${QUOTED} }
    }
    generate "provider" {
      path     = "provider.tf"
      contents = "provider \\"aws\\" { secret_key = \\"\${local.token}\\" }"
    }
    inputs = { given = local.token, other = get_env("TOKEN"), last = get_env("UNSET", ${QUOTED}) }`
  await expectNoSecret(
    {
      files: {
        'root.hcl': ROOT_HCL,
        'unit/terragrunt.hcl': unit(unitBody),
        'unit/terraform.tfvars': `file = ${QUOTED}`,
        'plain/main.tf': backend('plain') + call + main,
        'plain/a.auto.tfvars.json': JSON.stringify({ given: SECRET }),
      },
      modules: { a: { v1: { 'main.tf': main }, v2: { 'more.tf': 'resource "null_resource" "b" { count = 1 }' } } },
      config: repoSettings({ env: { TOKEN: SECRET, TF_VAR_a: SECRET }, vars: { b: SECRET } }),
    },
    'visible',
  )
})

it('keeps only what locates a state, in backends and in reads', async () => {
  const keys = `access_key = ${QUOTED}\nsecret_key = ${QUOTED}\nsse_customer_key = ${QUOTED}\nassume_role = { external_id = ${QUOTED} }\n`
  const others = {
    s3: `bucket = "b"\nkey = "visible"\n${keys}`,
    http: `address = "https://user:${SECRET}@example.com/${SECRET}"\npassword = ${QUOTED}\n`,
    pg: `conn_str = "postgres://user:${SECRET}@db/states"\n`,
    azurerm: `storage_account_name = "a"\ncontainer_name = "c"\nkey = "k"\nsas_token = ${QUOTED}\n`,
    gcs: `bucket = "b"\nprefix = "p"\nencryption_key = ${QUOTED}\n`,
    consul: `path = "p"\naccess_token = ${QUOTED}\n`,
  }
  const files = Object.entries(others).flatMap(([type, settings]) => [
    [`${type}/main.tf`, `terraform {\nbackend "${type}" {\n${settings}}\n}\n`],
    [
      `${type}/read.tf`,
      `data "terraform_remote_state" "a" {\nbackend = "${type}"\nconfig = {\n${settings}}\ndefaults = { a = ${QUOTED} }\n}\n`,
    ],
    [
      `${type}-unit/terragrunt.hcl`,
      `remote_state {\nbackend = "${type}"\nconfig = {\n${settings}}\nencryption = { passphrase = ${QUOTED} }\n}\n`,
    ],
    [`${type}-unit/main.tf`, ''],
  ])
  await expectNoSecret(
    { files: { ...Object.fromEntries(files), 'partial/main.tf': EMPTY_BACKEND, 'partial/a.tfbackend': others.s3 } },
    'visible',
  )
})

it.each([
  `git::https://user:${SECRET}@git.example.com/modules/a.git?ref=v1`,
  `git::https://${SECRET}@git.example.com/modules/a.git//vpc?ref=none`,
  `git::https://user:${SECRET}@other.example.com/a.git?ref=vpc@1.0.0//vpc`,
  `git::https://user:${SECRET}/x@other.example.com/a.git`,
  `git::https://user:${SECRET}//${SECRET}@other.example.com/a.git`,
  `git::https://user:${SECRET}?${SECRET}@other.example.com/a.git`,
  `git::https://user:${SECRET}#${SECRET}@other.example.com/a.git`,
  `git::https://user:${SECRET}@${SECRET}@other.example.com/a.git`,
  `git::https://user:${SECRET} ${SECRET}@other.example.com/a.git`,
  `git::ssh://git@other.example.com/a.git?sshkey=${SECRET}//${SECRET}&ref=v1`,
  `git::user:${SECRET}@other.example.com/a.git`,
  `user:${SECRET}@other.example.com/a.git`,
  `https://user:${SECRET}@other.example.com/a.zip?token=${SECRET}`,
  `s3::https://other.example.com/a.zip?aws_access_key_secret=${SECRET}`,
  `hg::https://user:${SECRET}@other.example.com/a`,
  `git::${SECRET}@other.example.com:a/b.git`,
  `https://other.example.com/${SECRET}/a.zip`,
  `https://other.example.com/a/${SECRET}?archive=zip`,
  `https://other.example.com/a.zip;${SECRET}`,
  `https://other.example.com/a.zip#${SECRET}`,
  `https://other.example.com//${SECRET}/a.zip?ref=${SECRET}`,
])('keeps no credential of the source %s', (url) =>
  expectNoSecret(callersOf(url), url.includes('other') ? 'other.example.com' : 'git.example.com/modules/a'),
)

it.each([
  `${SECRET}@github.com/a/b`,
  `${SECRET}@github.com/a/b.git`,
  `git::${SECRET}@github.com/a/b`,
  `https:/user:${SECRET}@other.example.com/a.zip`,
  `git::https:/user:${SECRET}@other.example.com/a.git`,
  `git::https//user:${SECRET}@other.example.com/a.git`,
  `git::https://user:123/${SECRET}@other.example.com/a.git`,
  `git::https://user:123//${SECRET}@other.example.com/a.git`,
  `git::https://${SECRET}/x@other.example.com/a.git`,
  `git::https://${SECRET}#x@other.example.com/a.git`,
  `git::https://${SECRET}/x?y@other.example.com/a.git`,
  `git::https://user:${SECRET}/a.git`,
  `git::ssh://user:${SECRET}/x@other.example.com/a.git`,
  `user:${SECRET}/x@other.example.com/a.git`,
  `https://${SECRET}#x@other.example.com/a.zip`,
  `s3::https://key:1/${SECRET}@other.example.com/a.zip`,
  `s3::https://other.example.com/a.zip&aws_access_key_secret=${SECRET}`,
  `git::${MODULES}/a.git?ref=v1?sshkey=${SECRET}`,
  `git::${MODULES}/a.git?ref=v1//vpc?sshkey=${SECRET}`,
  `git::${MODULES}/a.git&sshkey=${SECRET}`,
  `github.com/a/b?ref=v1;token=${SECRET}`,
  `other.example.com/${SECRET}/a.zip`,
  `${SECRET}::https://other.example.com/a.zip`,
  `tfr://user:${SECRET}@other.example.com/a/b/c?version=1.0.0`,
  `tfr:///a/b/c?version=1.0.0?token=${SECRET}`,
])('shows only the file and line of the malformed source %s', async (url) => {
  const fleet = await expectNoSecret(callersOf(url), 'does not parse')
  expect(problems(fleet, 'unread-module')).toEqual([
    expect.stringMatching(/^live\/plain\/main.tf:8: .* does not parse/),
    expect.stringMatching(/caller@v1\/main.tf:1: .* does not parse/),
    expect.stringMatching(/^live\/unit\/terragrunt.hcl:5: .* does not parse/),
  ])
})

function callersOf(url: string): FleetSpec {
  const call = `module "a" {\n  source = "${url}"\n}\n`
  return {
    files: {
      'root.hcl': ROOT_HCL,
      'unit/terragrunt.hcl': unit(`terraform {\n  source = "${url}"\n}`),
      'plain/main.tf': `${backend('plain')}${call}module "b" {\n  source = "git::${MODULES}/caller.git?ref=v1"\n}\n`,
      'stack/terragrunt.stack.hcl': `unit "a" {\n  source = "${url}"\n  path = "a"\n}\n`,
    },
    modules: { a: { v1: { 'main.tf': '' } }, caller: { v1: { 'main.tf': call } } },
  }
}

describe('a sensitive variable', () => {
  const variable = (name, more = '') => `variable "${name}" {\n  sensitive = true\n  ${more}\n}\n`
  const repeated = (name, repeat) => `resource "null_resource" "${name}" {\n  ${repeat}\n}\n`
  const NAMES = variable('names', `default = [${QUOTED}]`)
  const BY_NAME = repeated('a', 'for_each = toset(nonsensitive(var.names))')
  const OPEN = 'variable "names" {}\n'
  const call = (source, more) => `module "m" {\n  source = "${source}"\n  ${more}\n}\n`
  const REMOTE = `git::${MODULES}/a.git?ref=v1`

  it.each([
    ['directly', BY_NAME],
    [
      'through locals and functions',
      `locals {\n  a = { for n in var.names : upper("\${n}-a") => 1 }\n}\n${repeated('a', 'for_each = merge({ b = 1 }, jsondecode(jsonencode(local.a)))')}`,
    ],
    ['through try()', repeated('a', 'for_each = try(toset(var.names), {})')],
    ['through an input', call('../modules/a', 'names = var.names')],
    ['through each.value', call('../modules/a', 'for_each = { a = var.names }\n  names = each.value')],
    ['through an output', call('../modules/a', 'names = var.names') + repeated('b', 'for_each = module.m.names')],
    ['through another resource', BY_NAME + repeated('b', 'for_each = null_resource.a')],
    ['as the keys of a call', call(REMOTE, 'for_each = toset(var.names)\n  names = [each.key]')],
    ['as the keys of a read', read('a', '"${each.key}/vpc"', 'for_each = toset(var.names)')],
    ['in a read below such a call', call('../modules/read', 'for_each = toset(var.names)\n  names = [each.key]')],
  ])('gives no stored key %s', async (_, code) => {
    await expectNoSecret(
      {
        files: {
          'app/main.tf': backend('app') + NAMES + code,
          'modules/a/main.tf': `${OPEN + BY_NAME}output "names" { value = toset(var.names) }`,
          'modules/read/main.tf': OPEN + read('a', 'var.names[0]'),
        },
        modules: { a: { v1: { 'main.tf': OPEN }, v2: { 'more.tf': BY_NAME } } },
      },
      'it depends on a sensitive variable',
    )
  })

  it('gives none to a forecast, from a caller or from Terragrunt, even if a later tag drops the mark', async () => {
    const source = (repo) => `terraform {\n  source = "git::${MODULES}/${repo}.git?ref=v1"\n}\n`
    const later = BY_NAME + repeated('counted', 'count = length(var.names)')
    const fleet = await expectNoSecret(
      {
        files: {
          'root.hcl': ROOT_HCL,
          'app/main.tf': backend('app') + NAMES + call(REMOTE, 'names = var.names'),
          'dropped/terragrunt.hcl': unit(`${source('dropped')}inputs = { names = [${QUOTED}] }`),
          'kept/terragrunt.hcl': unit(`${source('kept')}inputs = { names = [${QUOTED}] }`),
        },
        modules: {
          a: { v1: { 'main.tf': OPEN }, v2: { 'more.tf': later } },
          dropped: { v1: { 'main.tf': variable('names') }, v2: { 'main.tf': OPEN + later } },
          kept: { v1: { 'main.tf': variable('names') + BY_NAME }, v2: { 'main.tf': variable('names') + later } },
        },
      },
      'null_resource.counted',
    )
    expect(fleet.stacks.map(({ code }) => fleet.forecasts.get(code.forecasts[0].forecast))).toEqual(
      Array(3).fill([{ fromTag: 'v2', expansions: { 'null_resource.counted': 1 } }]),
    )
  })

  it('still decides counts, and leaves other keys and locations known', async () => {
    const main = [
      variable('stage', 'default = "prod"'),
      repeated('count', 'count = length(var.names)'),
      repeated('values', 'for_each = { visible = var.names }'),
      repeated('chosen', 'for_each = nonsensitive(length(var.names) > 0) ? toset(["this"]) : []'),
      call('../modules/a', 'count = length(var.names)\n  names = var.names'),
      read('a', '"${var.stage}/${each.key}"', 'for_each = toset(["vpc"])'),
    ]
    const files = {
      'app/main.tf': backend('app') + NAMES + main.join(''),
      'modules/a/main.tf': OPEN + repeated('a', 'count = length(var.names)'),
    }
    const fleet = await expectNoSecret({ files }, 'visible')
    expect(readsOf(fleet, 'app')).toEqual(['states/prod/vpc'])
    expect(fleet.stacks[0].code.expansions).toEqual({
      'null_resource.count': 1,
      'null_resource.values': ['visible'],
      'null_resource.chosen': ['this'],
      'data.terraform_remote_state.a': ['vpc'],
      'module.m': 1,
      'module.m[0].null_resource.a': 1,
    })
  })
})

it('keeps no credential of a checkout’s origin', async () => {
  const file = writeFleet({ files: { 'app/main.tf': backend('app') } })
  const { directory } = makeRepo({}, file.replace('tfleet.yaml', 'live'))
  git(directory, ['remote', 'add', 'origin', `https://ci:${SECRET}@git.example.com/live.git`])
  await expectNoSecret(file, 'https://git.example.com/live/blob')
})

it.each([
  'tonumber(local.token)',
  'jsondecode(local.token)',
  'yamldecode("a: [${local.token}")',
  'base64decode("${local.token}!")',
  'regex("(${local.token}", "")',
  'regex("^$", local.token)',
  'lookup({}, local.token)',
  '{ a = 1 }[local.token]',
  '["a"][local.token]',
  '{ for a in [1, 2] : local.token => a }',
  'format("%d", local.token)',
  'cidrhost(local.token, 1)',
  'file(local.token)',
  'fileexists("${local.token}/a") ? "a" : run_cmd("x")',
  'tolist(fileset(local.token, "**"))[0]',
  'templatefile("broken.tftpl", {})',
  'read_tfvars_file("broken.tfvars")',
  'run_cmd("login", local.token)',
  'sops_decrypt_file(local.token)',
  'md5("${local.token}${run_cmd("x")}")',
])('quotes no value in the reason why %s is not known', async (expression) => {
  const locals = `locals {\n  token = ${QUOTED}\n}\n`
  await expectNoSecret(
    {
      files: {
        'unit/terragrunt.hcl': `${locals}remote_state {\n  backend = "s3"\n  config = { bucket = "b", key = ${expression} }\n}\ndependencies {\n  paths = [${expression}]\n}\n`,
        'unit/main.tf': locals + read('a', expression),
        'unit/broken.tftpl': `\${ ${SECRET} ${SECRET} }`,
        'unit/broken.tfvars': `token = "${SECRET}`,
      },
    },
    'is not known',
  )
})

it.each([
  ['app/broken.tf', `locals {\n  token = "${SECRET}\n}`],
  ['app/broken.tf', `${SECRET}\n`],
  ['app/broken.tf', `locals {\n  token = <<${SECRET}\n`],
  ['app/broken.tf', `locals {\n  token = "\\${SECRET}" ${SECRET}\n}`],
  ['app/broken.tf.json', `{"locals": {"token": ${SECRET}}}`],
  ['app/terraform.tfvars', `key = ${SECRET} ${SECRET}`],
  ['app/terraform.tfvars', `key = ${SECRET}`],
  ['app/terraform.tfvars.json', `{"key": "${SECRET}`],
  ['app/terragrunt.hcl', `inputs = { token = "${SECRET} }`],
  ['app/.terraform-version', SECRET],
  ['app/mise.toml', `[env]\nTOKEN = ${SECRET}`],
  ['atlantis.yaml', `workflows:\n\t- run: login ${SECRET}`],
])('quotes nothing of a broken %s: %j', async (path, text) => {
  await expectNoSecret(
    { files: { 'app/main.tf': `${backend('app')}variable "key" {}\n${read('a', 'var.key')}`, [path]: text } },
    text === `key = ${SECRET}` ? 'cannot be used here' : path,
  )
})
