import { writeFileSync } from 'node:fs'
import { describe, expect, it } from 'vitest'
import type { Fleet, ProblemKind } from '@/lib/fleet/model'
import { scanConfig, writeFleet } from '../support/fleet'
import { makeRepo } from '../support/git'
import { backend, backends, EMPTY_BACKEND, read, readsOf, repoSettings, scan, states, unit } from './support'

function problemOf(fleet: Fleet, kind: ProblemKind) {
  const problem = fleet.problems.find((candidate) => candidate.kind === kind)
  if (!problem) throw new Error(`There is no ${kind} among ${JSON.stringify(fleet.problems)}`)
  return problem
}

const unitWithKey = (key: string) => ({
  'root.hcl': `remote_state {\n  backend = "s3"\n  config = { bucket = "states", key = ${key} }\n}\n`,
  'app/terragrunt.hcl': unit(),
})
const TEMPLATE = { backend: { bucket: 'states', key: 'k' } }

describe('an unresolved backend is located by following its remedy', () => {
  it.each([
    ['an environment variable', unitWithKey('get_env("K")'), '`K` under `env`', { env: { K: 'k' } }, {}],
    ['a command', unitWithKey('run_cmd("k")'), /^Give a `backend` template/, TEMPLATE, {}],
    ['the account', unitWithKey('get_aws_account_id()'), /^Give a `backend` template/, TEMPLATE, {}],
    [
      'an empty block',
      { 'app/main.tf': EMPTY_BACKEND },
      '`backend_files`',
      { backend_files: '/far/away/backend.hcl' },
      { 'far/away/backend.hcl': 'bucket = "states"\nkey = "k"' },
    ],
    [
      'a variable',
      { 'app/main.tofu': `variable "k" {}\n${backend('${var.k}')}` },
      '`k` under `vars`',
      { vars: { k: 'k' } },
      {},
    ],
    ['file()', unitWithKey('file("key.txt")'), '`key.txt`', {}, { 'key.txt': 'k' }],
    [
      'read_tfvars_file()',
      unitWithKey('jsondecode(read_tfvars_file("../a.tfvars")).k'),
      '`a.tfvars`',
      {},
      { 'a.tfvars': 'k = "k"' },
    ],
    ['a parent file', unitWithKey('file(find_in_parent_folders("key.txt"))'), '`key.txt`', {}, { 'key.txt': 'k' }],
  ])('for %s', async (_, files, remedy, settings, added) => {
    expect(problemOf(await scan(files), 'unresolved-backend').remedy).toMatch(remedy)
    expect(backends(await scan({ ...files, ...added }, { config: repoSettings(settings) }))).toEqual({
      app: 'states/k',
    })
  })
})

describe('a read', () => {
  const reader = (text: string) => ({ 'app/main.tf': backend('app') + text })

  it('names the variable that resolves it', async () => {
    const files = reader(`variable "k" {}\n${read('a', 'var.k')}`)
    expect(problemOf(await scan(files), 'unresolved-read').remedy).toContain('`k` under `vars`')
    expect(readsOf(await scan(files, { config: repoSettings({ vars: { k: 'k' } }) }), 'app')).toEqual(['states/k'])
  })

  it('points to the state where only a run knows the value, and to an apply once that is scanned', async () => {
    const files = reader(read('a', 'data.aws_ssm_parameter.k.value'))
    expect(problemOf(await scan(files), 'unresolved-read').remedy).toMatch(/^Scan the bucket/)
    expect(problemOf(await scan(files, { states: states('app') }), 'unresolved-read').remedy).toMatch(
      /^Apply the reader/,
    )
  })

  it.each([
    ['a bucket that was not scanned', {}, 'Add `--state s3://states`.'],
    ['a key that the bucket lacks', { states: states('app') }, 'no state at that key'],
    ['an excluded key', { states: states('app', 'k'), config: '' }, '`exclude` of s3://states'],
  ])('of %s says so', async (name, more, remedy) => {
    const file = writeFleet({ files: reader(read('a', '"k"')), ...more })
    if (name.includes('excluded')) writeFileSync(file, 'repos: [live]\nstates: [{ source: states=states, exclude: k }]')
    expect(problemOf((await scanConfig(file)).fleet, 'unowned-read').remedy).toContain(remedy)
  })

  it('does not repeat a value that was passed in place of a file', async () => {
    const files = reader(`variable "k" {\n  default = "Zx81kQ0pLm"\n}\n${read('a', 'file(var.k)')}`)
    expect(JSON.stringify((await scan(files)).problems)).not.toContain('Zx81')
  })
})

describe('an unread module', () => {
  const caller = (source: string, more = '') => ({
    'app/main.tf': `${backend('app')}${more}module "m" {\n  source = ${source}\n}\n`,
  })
  const remedyOf = async (files) => problemOf(await scan(files), 'unread-module').remedy

  it.each([
    'github.com/acme/vpc',
    'git@github.com:acme/vpc.git',
    'git::https://git.acme.example/vpc',
    'git::https://me:pw@git.acme.example/vpc.git?ref=main',
    'git::ssh://git@git.acme.example:2222/vpc.git',
    'git::ssh://deploy@git.acme.example/vpc.git',
    'deploy@git.acme.example:team/vpc.git',
    'git::file:///nowhere/vpc',
  ])('from %s is read through the mirror that its remedy names', async (source) => {
    const files = caller(JSON.stringify(source))
    const [, prefix = ''] = /--mirror (\S+)=FOLDER/.exec(await remedyOf(files)) ?? []
    const clone = makeRepo({ 'main.tf': 'output "a" {\n  value = 1\n}' }).directory
    const config = `modules: ${JSON.stringify({ offline: true, mirrors: { [prefix]: clone } })}`
    expect((await scan(files, { config })).problems.filter(({ kind }) => kind === 'unread-module')).toEqual([])
  })

  it('names the host to allow, and offers no mirror for a registry', async () => {
    expect(await remedyOf(caller('"git::https://git.acme.example/vpc"'))).toContain(
      '`git.acme.example` to `modules.allowed_hosts`',
    )
    expect(await remedyOf(caller('"acme/vpc/aws"'))).toMatch(/^Scan once without `--offline`[^-]*$/)
  })

  it('offers a setting for its source only where one works', async () => {
    const unitWith = (source: string) => ({
      'm/main.tf': '',
      'app/terragrunt.hcl': `terraform {\n  source = ${source}\n}\n`,
    })
    expect(await remedyOf(unitWith('run_cmd("s")'))).toMatch(/^No setting supplies this/)
    expect(await remedyOf(caller('var.s', 'variable "s" {}\n'))).toMatch(/^No setting supplies this/)
    expect(await remedyOf(unitWith('get_env("S")'))).toContain('`S` under `env`')
    const fleet = await scan(unitWith('get_env("S")'), { config: repoSettings({ env: { S: '../m' } }) })
    expect(fleet.problems.filter(({ kind }) => kind === 'unread-module')).toEqual([])
  })
})

it.each([
  ['dependency "a" {\n  config_path = get_env("P")\n}', '`P` under `env`'],
  ['dependency "a" {\n  config_path = run_cmd("p")\n}', /^No setting supplies this/],
  [
    'terraform {\n  extra_arguments "a" {\n    commands = ["plan"]\n    required_var_files = ["gone.tfvars"]\n  }\n}',
    '`app/gone.tfvars`',
  ],
  ['locals {', /^Fix the file/],
])('fits the remedy to the fault in %j', async (body, remedy) => {
  const fleet = await scan({
    ...unitWithKey('"k"'),
    'app/main.tf': `variable "k" {}\n${read('a', 'var.k')}`,
    'app/terragrunt.hcl': unit(body),
  })
  expect(problemOf(fleet, 'unreadable-code').remedy).toMatch(remedy)
})
