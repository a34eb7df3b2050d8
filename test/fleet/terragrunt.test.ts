import { describe, expect, it } from 'vitest'
import type { Fleet } from '@/lib/fleet/model'
import { MODULES, scanConfig, writeFleet } from '../support/fleet'
import { git, makeRepo } from '../support/git'
import { TERRAGRUNT_REPOS } from '../support/terragrunt-repos'
import {
  backend,
  backends,
  code,
  edges,
  names,
  problems,
  read,
  readsOf,
  repoSettings,
  ROOT_HCL,
  scan,
  stack,
  states,
  unit,
} from './support'

function generate(path: string, contents: string, more = 'if_exists = "overwrite"'): string {
  return `generate "${path}" {\n  path = "${path}"\n  ${more}\n  contents = <<EOT\n${contents}\nEOT\n}\n`
}

function source(url: string): string {
  return `terraform {\n  source = "${url}"\n}\n`
}

/** One unit, `app`, below the usual parent. */
function scanUnit(body: string, files = {}, more = {}): Promise<Fleet> {
  return scan({ 'root.hcl': ROOT_HCL, 'app/terragrunt.hcl': unit(body), ...files }, more)
}

it.each(TERRAGRUNT_REPOS)('reads $name as Terragrunt does', async ({ files, env, keys, edges: expected = [] }) => {
  const fleet = await scan(files, { config: repoSettings({ env }) })
  expect(backends(fleet)).toEqual(
    Object.fromEntries(Object.entries(keys).map(([path, key]) => [path, `states/${key}`])),
  )
  expect(edges(fleet)).toEqual(expected)
  expect(problems(fleet, 'unreadable-code')).toEqual([])
})

describe('what is a unit', () => {
  it('reads JSON files, with and without a label on the include', async () => {
    const path = '${find_in_parent_folders("root.hcl.json")}'
    const fleet = await scan({
      'root.hcl.json': JSON.stringify({
        locals: { suffix: '.tfstate' },
        remote_state: {
          backend: 's3',
          config: { bucket: 'states', key: '${path_relative_to_include()}${local.suffix}' },
        },
      }),
      'a/terragrunt.hcl.json': JSON.stringify({ include: { path } }),
      'b/terragrunt.hcl.json': JSON.stringify({
        include: { root: { path } },
        dependency: { a: { config_path: '../a' } },
      }),
      'c/terragrunt.hcl.json': JSON.stringify({
        include: [{ path }],
        dependencies: { paths: ['../b/terragrunt.hcl.json'] },
      }),
    })
    expect(backends(fleet)).toEqual({ a: 'states/a.tfstate', b: 'states/b.tfstate', c: 'states/c.tfstate' })
    expect(edges(fleet)).toEqual(['b -> a', 'c -> b'])
  })

  it('takes a file with settings alone for a parent, even when a state has its key', async () => {
    const fleet = await scan({ 'old/terragrunt.hcl': ROOT_HCL }, { states: states('..tfstate') })
    expect(backends(fleet)).toEqual({})
  })

  it('takes an included file with code for a unit only if its state exists', async () => {
    const files = {
      'base/terragrunt.hcl': ROOT_HCL.replace('path_relative_to_include()', 'basename(get_terragrunt_dir())'),
      'base/main.tf': '',
      'copy/terragrunt.hcl': 'include {\n  path = "../base"\n}\n',
    }
    expect(names(await scan(files, { states: states('copy.tfstate') }))).toEqual(['copy'])
    expect(backends(await scan(files, { states: states('base.tfstate') }))).toEqual({
      base: 'states/base.tfstate',
      copy: 'states/copy.tfstate',
    })
  })

  it('keeps a unit that is excluded from runs, since its state can still be read', async () => {
    const fleet = await scanUnit('exclude {\n  if = true\n  actions = ["all"]\n}\nskip = true')
    expect(names(fleet)).toEqual(['app'])
  })

  it('makes a dependency on a stack file one on all its units', async () => {
    const block = (name: string) => `unit "${name}" {\n  source = "../template"\n  path = "${name}"\n}\n`
    const fleet = await scanUnit('dependencies {\n  paths = ["../shop"]\n}', {
      'template/terragrunt.hcl': unit(),
      'shop/terragrunt.stack.hcl': block('a') + block('b'),
    })
    expect(edges(fleet)).toEqual(['app -> shop/.terragrunt-stack/a', 'app -> shop/.terragrunt-stack/b'])
  })

  it('generates units from templates in a module repo', async () => {
    const fleet = await scan(
      {
        'root.hcl': ROOT_HCL,
        'prod/terragrunt.stack.hcl': `unit "db" {\n  source = "git::${MODULES}/catalog.git//units/db?ref=v1"\n  path = "db"\n  values = { version = "v1" }\n}\n`,
      },
      {
        modules: {
          catalog: {
            v1: {
              'units/db/terragrunt.hcl': unit(source(`git::${MODULES}/catalog.git//db?ref=\${values.version}`)),
              'db/main.tf': read('vpc', '"vpc.tfstate"'),
            },
          },
        },
      },
    )
    const generated = 'prod/.terragrunt-stack/db'
    expect(code(fleet, generated).source?.link).toMatchObject({ subdir: 'db', tag: 'v1' })
    expect(readsOf(fleet, generated)).toEqual(['states/vpc.tfstate'])
  })
})

describe('dependencies', () => {
  const VPC = { 'vpc/terragrunt.hcl': unit() }

  it('keeps one whose `enabled` is not known, and lists the outputs in use', async () => {
    const fleet = await scanUnit(
      'dependency "vpc" {\n  config_path = "../vpc"\n  enabled = run_cmd("x") == "y"\n}\ninputs = { id = dependency.vpc.outputs.id }',
      VPC,
    )
    expect(fleet.edges).toMatchObject([
      { kind: 'dependency', fetchesOutputs: true, outputs: [{ name: 'id', need: 'conditional' }] },
    ])
  })

  it('reports a path that is not known, with its line and cause', async () => {
    const fleet = await scanUnit('dependency "vpc" {\n  config_path = get_env("VPC")\n}', VPC)
    expect(problems(fleet, 'unreadable-code')).toEqual([
      'live/app/terragrunt.hcl:4: a dependency is not known: the environment variable VPC is not set in tfleet.yaml',
    ])
  })

  it('never takes a mock output for the real one', async () => {
    const fleet = await scanUnit(
      'dependency "vpc" {\n  config_path = "../vpc"\n  mock_outputs = { key = "mock" }\n}\ninputs = { key = dependency.vpc.outputs.key }',
      { ...VPC, 'app/main.tf': `variable "key" {}\n${read('a', '"${var.key}.tfstate"')}` },
    )
    expect(readsOf(fleet, 'app')).toEqual(['states/*.tfstate'])
  })
})

describe('the environment', () => {
  it('lets `try` catch an unset variable only where it is asked for', async () => {
    const fleet = await scanUnit(
      `locals {\n  names = { stage = get_env("STAGE") }\n}\n${ROOT_HCL.replace('path_relative_to_include()', 'try(local.names.stage, "dev")')}`,
    )
    expect(backends(fleet)).toEqual({ app: 'states/*.tfstate' })
  })
})

describe('inputs', () => {
  const MODULE = { 'app/main.tf': `variable "name" {\n  default = "default"\n}\n${read('a', 'var.name')}` }
  const extra = (settings: string) =>
    `terraform {\n  extra_arguments "a" {\n    commands = get_terraform_commands_that_need_vars()\n    ${settings}\n  }\n}\n`
  const INPUT = 'inputs = { name = "input" }\n'

  it.each([
    ['an input', INPUT, {}, 'input'],
    ['a null input over its default', 'inputs = { name = null }', {}, '*'],
    ['a known input beside unknown ones', 'inputs = merge(jsondecode(run_cmd("x")), { name = "input" })', {}, 'input'],
    ['nothing, when unknown inputs come last', 'inputs = merge({ name = "input" }, jsondecode(run_cmd("x")))', {}, '*'],
    ['a tfvars file over an input', INPUT, { 'app/terraform.tfvars': 'name = "file"' }, 'file'],
    ['a generated tfvars file', INPUT + generate('a.auto.tfvars', 'name = "generated"'), {}, 'generated'],
    ['env_vars', INPUT + extra('env_vars = { TF_VAR_name = "environment" }'), {}, 'environment'],
    ['-var', INPUT + extra('arguments = ["-var", "name=flag"]'), {}, 'flag'],
    ['-var-file', extra('arguments = ["-var-file=${get_repo_root()}/a.tfvars"]'), { 'a.tfvars': 'name = "a"' }, 'a'],
    ['an input, when an optional file is missing', INPUT + extra('optional_var_files = ["none.tfvars"]'), {}, 'input'],
    ['nothing, when a required file is missing', INPUT + extra('required_var_files = ["none.tfvars"]'), {}, '*'],
  ])('a variable takes %s', async (_, body, files, key) => {
    expect(readsOf(await scanUnit(body, { ...MODULE, ...files }), 'app')).toEqual([`states/${key}`])
  })

  it.each([
    ['shallow', ['states/b']],
    ['deep', ['states/a', 'states/b']],
  ])('merges lists of a %s include', async (strategy, expected) => {
    const fleet = await scan({
      'root.hcl': `${ROOT_HCL}inputs = { reads = { keys = ["a"] } }`,
      'app/terragrunt.hcl': `include "root" {\n  path = "../root.hcl"\n  merge_strategy = "${strategy}"\n}\ninputs = { reads = { keys = ["b"] } }`,
      'app/main.tf': `variable "reads" {}\n${read('a', 'each.key', 'for_each = toset(var.reads.keys)')}`,
    })
    expect(readsOf(fleet, 'app')).toEqual(expected)
  })
})

describe('generate blocks', () => {
  const scanAlone = (body: string, files = {}) => scan({ 'app/terragrunt.hcl': body, 'app/main.tf': '', ...files })
  const generatingState = (ifExists: string) =>
    `remote_state {\n  backend = "s3"\n  generate = { path = "backend.tf", if_exists = "${ifExists}" }\n  config = { bucket = "states", key = "generated" }\n}\n`

  it.each([
    [
      'a map',
      `generate = { a = { path = "b.tf", if_exists = "skip", contents = ${JSON.stringify(backend('a'))} } }`,
      'a',
    ],
    [
      'JSON',
      'generate "a" {\n  path = "b.tf.json"\n  contents = jsonencode({ terraform = { backend = { s3 = { bucket = "states", key = "a" } } } })\n}',
      'a',
    ],
    ['text with an unknown piece', generate('b.tf', backend('${get_aws_account_id()}/a')), '*/a'],
  ])('finds a backend in %s', async (_, body, key) => {
    expect(backends(await scanAlone(body))).toEqual({ app: `states/${key}` })
  })

  it.each([
    ['is disabled', generate('backend.tf', backend('generated'), 'disable = true'), 'backend.tf', 'own'],
    ['skips an existing file', generate('backend.tf', backend('generated'), 'if_exists = "skip"'), 'backend.tf', 'own'],
    ['overwrites it', generate('backend.tf', backend('generated')), 'backend.tf', 'generated'],
    ['of remote_state skips an existing file', generatingState('skip'), 'backend.tf', 'own'],
    ['of remote_state overwrites it', generatingState('overwrite'), 'backend.tf', 'generated'],
    ['of remote_state meets an override file', generatingState('overwrite'), 'a_override.tf', 'own'],
  ])('goes by the right backend when a block %s', async (_, body, file, key) => {
    expect(backends(await scanAlone(body, { [`app/${file}`]: backend('own') }))).toEqual({ app: `states/${key}` })
  })

  it('finds a read, and names the cause of what it lacks', async () => {
    const fleet = await scanUnit(generate('reads.tf', read('vpc', '"${get_env("STAGE")}/vpc.tfstate"')))
    expect(problems(fleet, 'unresolved-read')).toEqual([
      'live/app/terragrunt.hcl:4: data.terraform_remote_state.vpc reads s3://states/*/vpc.tfstate, which is not fully known: the environment variable STAGE is not set in tfleet.yaml.',
    ])
  })

  it.each([
    ['.terraform-version', '${local.version}', 'terraform'],
    ['./.tool-versions', 'opentofu ${local.version}', 'opentofu'],
  ])('takes a generated %s as the pin, over an inherited file', async (path, text, tool) => {
    const fleet = await scanUnit(`locals {\n  version = "1.7.3"\n}\n${generate(path, text)}`, {
      [path.replace('./', '')]: text.replace('${local.version}', '1.6.0'),
    })
    expect(code(fleet, 'app')).toMatchObject({
      tool,
      pin: { version: '1.7.3', file: 'app/terragrunt.hcl', line: 7, generates: path.replace('./', '') },
      pinConflicts: [],
    })
  })

  it('lets no inherited pin stand in for a generated one that is not known', async () => {
    const fleet = await scanUnit(generate('.terraform-version', '${run_cmd("x")}'), { '.terraform-version': '1.5.7' })
    expect(code(fleet, 'app').pin).toBeNull()
    expect(problems(fleet, 'unreadable-code')).toEqual([
      'live/app/terragrunt.hcl:4: the generated .terraform-version is not known: run_cmd() is never run',
    ])
  })

  it('lets a generated override file replace the constraint of the source', async () => {
    const constraint = (version: string) => `terraform {\n  required_version = "${version}"\n}`
    const fleet = await scanUnit(source('../module') + generate('version_override.tf', constraint('1.3.9')), {
      'module/main.tf': constraint('0.12.17'),
    })
    expect(code(fleet, 'app').pin).toMatchObject({ version: '1.3.9', file: 'app/terragrunt.hcl' })
  })

  it('reports text that is not known at all', async () => {
    const fleet = await scanUnit('generate "a" {\n  path = "a.tf"\n  contents = run_cmd("x")\n}')
    expect(problems(fleet, 'unreadable-code')).toEqual([
      'live/app/terragrunt.hcl:4: the generated a.tf is not fully known: run_cmd() is never run',
    ])
  })
})

describe('the binary', () => {
  it.each([
    ['terraform_binary = "tofu"', {}, 'opentofu', null],
    ['terraform_binary = "/opt/terraform/1.3.9/terraform"', {}, 'terraform', '1.3.9'],
    ['terraform_binary = get_env("BINARY", "terraform_0.13.7")', {}, 'terraform', '0.13.7'],
    ['terraform_binary = "terraform"', { TG_TF_PATH: '/usr/bin/tofu' }, 'opentofu', null],
    ['terraform_version_constraint = "= 1.4.6"', {}, null, '1.4.6'],
  ])('%s with the environment %o', async (body, env, tool, version) => {
    const { tool: found, pin } = code(await scanUnit(body, {}, { config: repoSettings({ env }) }), 'app')
    expect([found, pin?.version ?? null]).toEqual([tool, version])
  })

  it.each([
    ['.terraform-version', '1.3.9', ['1.3.9']],
    ['.terraform-version', '1.5.7', []],
    ['.tool-versions', 'terraform 1.3.9', []],
  ])('compares tfenv’s pin with a %s of %s in the source’s repo', async (file, text, rivals) => {
    const fleet = await scanUnit(
      source(`git::${MODULES}/all.git//vpc?ref=v1`),
      { '.terraform-version': '1.5.7' },
      { modules: { all: { v1: { 'vpc/main.tf': '', [file]: text } } } },
    )
    expect(code(fleet, 'app').pinConflicts).toMatchObject(
      rivals.map((version) => ({ version, file, module: { repo: 'git.example.com/modules/all', ref: 'v1' } })),
    )
  })
})

describe('sources', () => {
  it.each([
    '../modules/vpc',
    '../modules//vpc',
    '..//modules/vpc/',
    '../modules/vpc//.',
    '${get_repo_root()}/modules//vpc',
    '${get_terragrunt_dir()}/../modules/vpc',
    '${path_relative_from_include()}/modules//vpc',
    '${find_in_parent_folders("modules")}//vpc',
    'git::..//modules/vpc',
  ])('follows %s to a folder of the repo, which is no stack', async (url) => {
    const fleet = await scanUnit(source(url), {
      'modules/vpc/main.tf': 'terraform {\n  backend "s3" {}\n}\nmodule "a" {\n  source = "../shared"\n}\n',
      'modules/shared/main.tf': read('a', '"a.tfstate"'),
    })
    expect(names(fleet)).toEqual(['app'])
    expect(readsOf(fleet, 'app')).toEqual(['states/a.tfstate'])
  })

  it.each(['git::..', 'git::../.git', 'git::file://${get_repo_root()}'])(
    'takes %s at a ref for the live repo’s origin',
    async (url) => {
      const file = writeFleet({
        files: { 'root.hcl': ROOT_HCL, 'app/terragrunt.hcl': unit(source(`${url}//vpc?ref=v1`)) },
        modules: { live: { v1: { 'vpc/main.tf': read('a', '"old.tfstate"') } } },
      })
      const { directory } = makeRepo({}, file.replace('tfleet.yaml', 'live'))
      git(directory, ['remote', 'add', 'origin', `${MODULES}/live.git`])
      const { fleet } = await scanConfig(file)
      expect(code(fleet, 'app').source?.link).toMatchObject({
        url: '..',
        repo: 'git.example.com/modules/live',
        tag: 'v1',
      })
      expect(readsOf(fleet, 'app')).toEqual(['states/old.tfstate'])
    },
  )

  it.each([
    ['s3::https://s3.amazonaws.com/modules/vpc.zip', 'not s3 sources'],
    ['modules.s3-eu-west-1.amazonaws.com/vpc.zip', 'not s3 sources'],
    ['${run_cmd("x")}//vpc', 'run_cmd() is never run'],
    ['../none', 'there are no Terraform files in none'],
  ])('keeps the unit, and says why %s is not read', async (url, reason) => {
    const fleet = await scanUnit(source(url))
    expect(stack(fleet, 'app').location).toEqual({ bucket: 'states', key: 'app.tfstate' })
    expect(problems(fleet, 'unread-module')).toEqual([expect.stringContaining(reason)])
  })
})
