import { describe, expect, it } from 'vitest'
import { MODULES, scanFleet, stackNamed } from '../support/fleet'
import {
  backend,
  backends,
  code,
  edges,
  EMPTY_BACKEND,
  names,
  problems,
  read,
  readsOf,
  scan,
  stack,
  state,
  states,
} from './support'

function settings(bucket: string, key?: string): string {
  return `bucket = "${bucket}"\n${key ? `key = "${key}"\n` : ''}`
}

const KEY_ONLY = 'terraform {\n  backend "s3" {\n    key = "app"\n  }\n}\n'

describe('files', () => {
  it.each([
    ['objects', { terraform: { backend: { s3: { bucket: 'states', key: 'app' } } } }],
    ['lists of objects', { '//': 'a comment', terraform: [{ backend: [{ s3: [{ bucket: 'states', key: 'app' }] }] }] }],
  ])('reads JSON with blocks as %s', async (_, json) => {
    const reads = {
      variable: { stage: { default: 'prod' } },
      data: { terraform_remote_state: { a: { backend: 's3', config: { bucket: 'states', key: '${var.stage}/vpc' } } } },
    }
    const fleet = await scan({ 'app/main.tf.json': JSON.stringify(json), 'app/reads.tf.json': JSON.stringify(reads) })
    expect(backends(fleet)).toEqual({ app: 'states/app' })
    expect(readsOf(fleet, 'app')).toEqual(['states/prod/vpc'])
  })

  it.each([
    ['.terraform-version', 'terraform', 'states/tf'],
    ['.opentofu-version', 'opentofu', 'states/tofu'],
  ])('lets %s choose between main.tf and main.tofu', async (pinFile, tool, location) => {
    const fleet = await scan({ 'app/main.tf': backend('tf'), 'app/main.tofu': backend('tofu'), [pinFile]: '1.8.0' })
    expect([code(fleet, 'app').tool, backends(fleet).app]).toEqual([tool, location])
  })

  it('evaluates variables and locals in an OpenTofu backend', async () => {
    const fleet = await scan({
      'app/main.tofu': `variable "stage" {}\nlocals {\n  key = "\${var.stage}/app"\n}\n${backend('${local.key}')}`,
      'app/terraform.tfvars': 'stage = "prod"',
    })
    expect(backends(fleet)).toEqual({ app: 'states/prod/app' })
  })

  it('applies override files in the order of their names, whatever their syntax', async () => {
    const override = { data: { terraform_remote_state: { a: { config: { bucket: 'states', key: 'last' } } } } }
    const fleet = await scan({
      'app/z.tf': backend('ordinary') + read('a', '"ordinary"'),
      'app/a_override.tf': backend('overridden') + read('a', '"first"'),
      'app/override.tf.json': JSON.stringify(override),
    })
    expect(backends(fleet)).toEqual({ app: 'states/overridden' })
    expect(readsOf(fleet, 'app')).toEqual(['states/last'])
  })

  it('follows links to files and to module folders', async () => {
    const fleet = await scan({
      'shared/reads.tf': `variable "stage" {}\n${read('a', 'var.stage')}`,
      'library/b/main.tf': read('b', '"b"'),
      'app/reads.tf': { link: '../shared/reads.tf' },
      'app/linked': { link: '../library' },
      'app/main.tf': `${backend('app')}module "b" {\n  source = "./linked/b"\n}\n`,
      'stage.tfvars': 'stage = "prod"',
      'app/stage.auto.tfvars': { link: '../stage.tfvars' },
    })
    expect(names(fleet)).toEqual(['app'])
    expect(readsOf(fleet, 'app')).toEqual(['states/b', 'states/prod'])
  })

  it('ignores the files that Terraform ignores', async () => {
    const ignored = [
      '.hidden.tf',
      'main.tf~',
      '#main.tf#',
      'main.tf.bak',
      '.terraform/modules/a/main.tf',
      '.infracost/a/main.tf',
    ]
    const fleet = await scan({
      'app/a.tf': backend('app'),
      ...Object.fromEntries(ignored.map((name) => [`app/${name}`, backend('ignored')])),
    })
    expect(backends(fleet)).toEqual({ app: 'states/app' })
  })

  it('gives spaces and other scripts in paths the same result as plain ones', async () => {
    const fleet = await scan(
      {
        'größe (alt)/ネット/main.tf': backend('größe (alt)/ネット'),
        'a b/main.tf': backend('a b') + read('a', '"größe (alt)/ネット"'),
      },
      { states: states('größe (alt)/ネット', 'a b') },
    )
    expect(edges(fleet)).toEqual(['a b -> größe (alt)/ネット'])
    expect(fleet.problems).toEqual([])
  })
})

describe('partial backends', () => {
  it.each([
    ['prod.s3.tfbackend', 'prod.tfvars'],
    ['backend-prod.hcl', 'vars/prod.tfvars'],
    ['prod.backend.conf', 'prod.tfvars.json'],
    ['config/prod.config', 'config/prod.tfvars'],
    ['backends/prod.hcl', 'env/prod.tfvars'],
    ['envs/prod/backend.tfvars', 'envs/prod/terraform.tfvars'],
  ])('makes a stack of %s, with the variables of %s', async (backendFile, variableFile) => {
    const forStage = (stage: string) => ({
      [`app/${backendFile.replace('prod', stage)}`]: settings('states', `${stage}/app`),
      [`app/${variableFile.replace('prod', stage)}`]: variableFile.endsWith('json')
        ? JSON.stringify({ stage })
        : `stage = "${stage}"`,
    })
    const fleet = await scan({
      'app/main.tf': `${EMPTY_BACKEND}variable "stage" {}\n${read('vpc', '"${var.stage}/vpc"')}`,
      ...forStage('prod'),
      ...forStage('dev'),
    })
    expect(Object.values(backends(fleet))).toEqual(['states/dev/app', 'states/prod/app'])
    expect(readsOf(fleet, `app [${backendFile}]`)).toEqual(['states/prod/vpc'])
  })

  it('takes the bucket from the nearest file above', async () => {
    const fleet = await scan({
      'backend.hcl': settings('far'),
      'prod/config/backend.tfvars': settings('near'),
      'prod/eu/app/main.tf': KEY_ONLY,
      'dev/app/main.tf': KEY_ONLY,
    })
    expect(backends(fleet)).toEqual({ 'prod/eu/app': 'near/app', 'dev/app': 'far/app' })
  })

  it('joins a shared file to the named ones', async () => {
    const fleet = await scan({
      'backend.hcl': settings('shared'),
      'app/main.tf': EMPTY_BACKEND,
      'app/a.tfbackend': 'key = "a"',
    })
    expect(backends(fleet)).toEqual({ 'app [a.tfbackend]': 'shared/a' })
  })

  it('takes neither a sample nor another stack’s file', async () => {
    const fleet = await scan({
      'main.tf': EMPTY_BACKEND,
      'backend.hcl': settings('states', 'top'),
      'app/main.tf': EMPTY_BACKEND,
      'app/example.tfbackend': settings('states', 'example'),
    })
    expect(backends(fleet)).toEqual({ live: 'states/top', app: '*/*' })
  })

  it.each([
    ['a.conf', `${settings('states', 'a')}replicas = 2`],
    ['a.tfvars', settings('uploads')],
    ['terraform.tfvars', settings('uploads', 'index.html')],
  ])('does not take %s for a backend file by its content', async (name, text) => {
    expect(backends(await scan({ 'app/main.tf': EMPTY_BACKEND, [`app/${name}`]: text }))).toEqual({ app: '*/*' })
  })

  it('keeps a stack for a broken file, and names the line', async () => {
    const fleet = await scan({
      'app/main.tf': EMPTY_BACKEND,
      'app/a.tfbackend': settings('states', 'a'),
      'app/b.tfbackend': '\nkey = ',
    })
    expect(backends(fleet)).toEqual({ 'app [a.tfbackend]': 'states/a', 'app [b.tfbackend]': '*/*' })
    expect(problems(fleet, 'unresolved-backend')).toEqual([expect.stringContaining('app/b.tfbackend:2')])
  })

  it('makes one stack per file on other backends too', async () => {
    const fleet = await scan({
      'app/main.tf': 'terraform {\n  backend "gcs" {}\n}\n',
      'app/dev.backend': 'bucket = "dev"\nprefix = "app"',
      'app/prod.backend': 'bucket = "prod"\nprefix = "app"',
    })
    expect(backends(fleet)).toEqual({ 'app [dev.backend]': 'gcs://dev/app', 'app [prod.backend]': 'gcs://prod/app' })
  })

  it('makes no stack of a template', async () => {
    const fleet = await scan({
      'templates/app/main.tf': backend('$environment/app'),
      'modules/vpc/main.tf': EMPTY_BACKEND,
      'examples/real/main.tf': backend('real'),
    })
    expect(names(fleet)).toEqual(['examples/real'])
  })
})

describe('workspaces', () => {
  it.each([
    ['', 'env:/'],
    ['workspace_key_prefix = "teams/a"', 'teams/a/'],
    ['workspace_key_prefix = ""', ''],
  ])('finds them in the bucket with [%s], and evaluates each on its own', async (setting, prefix) => {
    const fleet = await scan(
      { 'app/main.tf': backend('app.tfstate', setting) + read('vpc', '"vpc"', 'workspace = terraform.workspace') },
      { states: states(`${prefix}blue/app.tfstate`, `${prefix}green/app.tfstate`) },
    )
    expect(backends(fleet)).toEqual({
      'app [blue]': `states/${prefix}blue/app.tfstate`,
      'app [green]': `states/${prefix}green/app.tfstate`,
    })
    expect(readsOf(fleet, 'app [blue]')).toEqual(['states/env:/blue/vpc'])
  })

  it('keeps the default one when its state exists', async () => {
    const fleet = await scan({ 'app/main.tf': backend('app') }, { states: states('app', 'env:/blue/app') })
    expect(names(fleet)).toEqual(['app [blue]', 'app [default]'])
  })

  it('leaves a state to the folder that names it outright', async () => {
    const fleet = await scan(
      {
        'a/main.tf': backend('terraform.tfstate', 'workspace_key_prefix = "x"'),
        'b/main.tf': backend('x/b/terraform.tfstate'),
      },
      { states: states('x/b/terraform.tfstate', 'x/c/terraform.tfstate') },
    )
    expect(names(fleet)).toEqual(['a [c]', 'b'])
  })
})

describe('reads', () => {
  const scanReader = async (body: string, files = {}) =>
    readsOf(await scan({ 'app/main.tf': backend('app') + body, ...files }), 'app')
  const NAME = 'variable "name" {\n  default = "default"\n}\n'

  it.each([
    [{}, 'default'],
    [{ 'app/terraform.tfvars': 'name = "a"', 'app/terraform.tfvars.json': '{"name": "json"}' }, 'json'],
    [
      { 'app/terraform.tfvars': 'name = "a"', 'app/a.auto.tfvars': 'name = "b"', 'app/b.auto.tfvars': 'name = "c"' },
      'c',
    ],
    [{ 'app/other.tfvars': 'name = "not loaded"' }, 'default'],
    [{ 'app/terraform.tfvars': 'name = "broken' }, '*'],
  ])('takes variables from %o', async (files, key) => {
    expect(await scanReader(NAME + read('a', 'var.name'), files)).toEqual([`states/${key}`])
  })

  it.each([
    ['count', read('a', 'element(["a", "b"], count.index)', 'count = 2'), ['a', 'b']],
    ['a count of none', read('a', '"a"', 'count = 0'), []],
    ['an unknown count', read('a', '"a"', 'count = length(data.x.y.z)'), ['a']],
    [
      'a filtered map',
      read('a', 'each.value.key', 'for_each = { for k, v in { a = { key = "a" }, b = {} } : k => v if can(v.key) }'),
      ['a'],
    ],
    ['unknown keys', read('a', '"${each.key}/vpc"', 'for_each = data.x.y.z'), ['*/vpc']],
    ['format with an unknown piece', read('a', 'format("%s/vpc", data.x.y.z)'), ['*/vpc']],
    ['a splat', read('a', 'join("/", [{ n = "a" }, { n = "b" }][*].n)'), ['a/b']],
    ['the folder’s name', read('a', '"${basename(abspath(path.module))}/${basename(path.cwd)}"'), ['app/app']],
    ['a check block', `check "a" {\n${read('a', '"a"')}}\n`, ['a']],
    ['an unknown workspace', read('a', '"a"', 'workspace = data.x.y.z'), ['*a']],
    [
      '0.11 syntax',
      'data "terraform_remote_state" "a" {\n  backend = "s3"\n  environment = "x"\n  config {\n    bucket = "states"\n    key = "${lookup(map("a", "b"), "a")}"\n  }\n}',
      ['env:/x/b'],
    ],
  ])('works out %s', async (_, body, keys) => {
    expect(await scanReader(body)).toEqual(keys.map((key) => `states/${key}`))
  })

  it('takes a config from a file and from a module’s output', async () => {
    const body = `module "names" {\n  source = "../names"\n}
      data "terraform_remote_state" "a" {
        backend = "s3"
        config  = merge(yamldecode(file("\${path.module}/../state.yaml")), { key = module.names.key, role_arn = data.x.y.z })
      }`
    const files = { 'state.yaml': 'bucket: states', 'names/main.tf': 'output "key" {\n  value = "vpc"\n}' }
    expect(await scanReader(body, files)).toEqual(['states/vpc'])
  })

  it('follows inputs through repeated calls and into other repos', async () => {
    const pass = (source: string) =>
      `variable "name" {}\nmodule "next" {\n  source = "${source}"\n  name = "\${var.name}/x"\n}\n`
    const fleet = await scan(
      {
        'app/main.tf': `${backend('app')}module "a" {\n  for_each = toset(["a", "b"])\n  source = "git::${MODULES}/outer.git?ref=v1"\n  name = each.key\n}\n`,
      },
      {
        modules: {
          outer: { v1: { 'main.tf': pass('./inner'), 'inner/main.tf': pass(`git::${MODULES}/leaf.git//read?ref=v2`) } },
          leaf: { v2: { 'read/main.tf': `variable "name" {}\n${read('a', 'var.name')}` } },
        },
      },
    )
    expect(readsOf(fleet, 'app')).toEqual(['states/a/x/x', 'states/b/x/x'])
  })
})

describe('pins', () => {
  const mise = (version: string) => `[tools]\nterraform = "${version}"\n`
  const atlantis = 'projects: [{ dir: prod/app, terraform_version: v1.4.6 }]'

  it.each([
    [{ '.terraform-version': '1.5.7', 'prod/.terraform-version': '1.3.9' }, 'prod/.terraform-version', []],
    [{ '.tool-versions': 'terraform 1.5.7', 'prod/.tool-versions': 'nodejs 20.1.0' }, '.tool-versions', []],
    [{ '.terraform-version': '1.5.7', 'prod/mise.toml': mise('1.3.9') }, 'prod/mise.toml', ['.terraform-version']],
    [{ '.terraform-version': '1.5.7', 'atlantis.yaml': atlantis }, 'atlantis.yaml', ['.terraform-version']],
    [
      { '.config/mise/conf.d/a.toml': mise('1.3.9'), '.config/mise/conf.d/b.toml': mise('1.5.7') },
      '.config/mise/conf.d/b.toml',
      [],
    ],
    [{ '.config/mise/conf.d/a.toml': mise('1.3.9'), '.mise.toml': mise('1.5.7') }, '.mise.toml', []],
    [{ '.tfswitchrc': '1.5.7', 'prod/app/v.tf': 'terraform {\n  required_version = "1.3.9"\n}' }, 'prod/app/v.tf', []],
  ])('of %j, goes by %s and flags %j', async (files, deciding, conflicting) => {
    const { pin, pinConflicts } = code(await scan({ 'prod/app/main.tf': backend('app'), ...files }), 'prod/app')
    expect([pin?.file, pinConflicts.map(({ file }) => file)]).toEqual([deciding, conflicting])
  })
})

describe('other backends', () => {
  it.each([
    [
      'backend "azurerm" {\n storage_account_name = "a"\n container_name = "c"\n key = "k"\n}',
      'azurerm',
      'storage_account_name = "a", container_name = "c", key = "k"',
    ],
    [
      'cloud {\n organization = "o"\n workspaces {\n name = "w"\n}\n}',
      'remote',
      'organization = "o", workspaces = { name = "w" }',
    ],
  ])('shows a stack with %j as not scanned, and joins its readers', async (block, type, config) => {
    const fleet = await scan({
      'vpc/main.tf': `terraform {\n${block}\n}\n`,
      'app/main.tf': `${backend('app')}data "terraform_remote_state" "a" {\n  backend = "${type}"\n  config = { ${config} }\n}\n`,
    })
    expect(stack(fleet, 'vpc').missingState).toBe('other-backend')
    expect(edges(fleet)).toEqual(['app -> vpc'])
  })
})

describe('keys that old releases tidy', () => {
  const PINNED = { '.terraform-version': '1.5.7' }
  const blockers = ({ findings }) => findings.filter(({ severity }) => severity === 'blocker').map(({ rule }) => rule)

  it.each(['./vpc/a.tfstate', 'vpc//a.tfstate', 'x/../vpc/a.tfstate'])(
    'joins %s to the tidied key, and holds back its owner and its reader from 1.6',
    async (key) => {
      const { fleet, assess } = await scanFleet({
        files: { ...PINNED, 'vpc/main.tf': backend(key), 'app/main.tf': backend('app') + read('a', `"${key}"`) },
        states: states('vpc/a.tfstate', 'app'),
      })
      expect(edges(fleet)).toEqual(['app -> vpc'])
      expect(fleet.problems).toEqual([])
      for (const name of ['vpc', 'app']) {
        expect(blockers(stackNamed(assess('1.6.0'), name))).toEqual(['language'])
        expect(blockers(stackNamed(assess('1.5.7'), name))).toEqual([])
      }
    },
  )

  it('joins a read that only state records', async () => {
    const reader = state('app', { reads: { vpc: { bucket: 'states', key: './vpc.tfstate' } } })
    expect(edges(await scan({}, { states: { ...states('vpc.tfstate'), 'app.tfstate': reader } }))).toEqual([
      'app -> vpc',
    ])
  })
})

it('takes a folder with a provider for a stack only in a repo with no backend at all', async () => {
  const provider = 'provider "aws" {}\n'
  const files = {
    '.terraform-version': '1.5.7',
    'app/main.tf': `${provider}module "net" {\n  source = "../net"\n}\n# backend "s3" {}\n`,
    'net/main.tf': provider,
    'unused/main.tf': 'variable "name" {}',
    'examples/a/main.tf': `${provider}terraform {\n  backend "s3" {}\n}\n`,
  }
  const alone = await scan(files)
  expect(names(alone)).toEqual(['app'])
  expect(code(alone, 'app').pin?.version).toBe('1.5.7')
  expect(names(await scan({ ...files, 'dns/main.tf': backend('dns') }))).toEqual(['dns'])
})
