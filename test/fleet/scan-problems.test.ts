import { describe, expect, it } from 'vitest'
import type { Fleet } from '@/lib/fleet/model'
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
  repoSettings,
  ROOT_HCL,
  scan,
  stack,
  state,
  states,
  unit,
} from './support'

const reading = (key: string) => ({ reads: { vpc: { bucket: 'states', key } } })

describe('problems', () => {
  it('tells code without state from a bucket that was not scanned, and from state without code', async () => {
    const fleet = await scan(
      { 'new/main.tf': backend('new'), 'far/main.tf': backend('far').replace('"states"', '"other"') },
      { states: states('old.tfstate') },
    )
    expect(fleet.stacks.map(({ name, missingState }) => [name, missingState])).toEqual([
      ['far', 'not-scanned'],
      ['new', 'absent'],
      ['old', null],
    ])
    expect(fleet.problems.map(({ kind, subject }) => `${kind} ${subject}`)).toEqual([
      'code-without-state s3://other',
      'code-without-state s3://states/new',
      'state-without-code s3://states/old.tfstate',
    ])
  })

  it('keeps both folders that claim one state, each with the readers', async () => {
    const fleet = await scan({
      'a/main.tf': backend('x'),
      'b/main.tf': backend('x'),
      'c/main.tf': backend('c') + read('a', '"x"'),
    })
    expect(problems(fleet, 'shared-state')).toEqual(['s3://states/x: Several folders claim this state: a and b.'])
    expect(stack(fleet, 'a').sharesStateWith).toEqual([stack(fleet, 'b').id])
    expect(edges(fleet)).toEqual(['c -> a', 'c -> b'])
  })

  it('reports a state that nobody owns once, with all its readers', async () => {
    const fleet = await scan({
      'a/main.tf': backend('a') + read('a', '"gone"'),
      'b/main.tf': backend('b') + read('b', '"gone"'),
    })
    expect(fleet.problems.filter(({ kind }) => kind === 'unowned-read')).toMatchObject([
      { subject: 's3://states/gone', stacks: [stack(fleet, 'a').id, stack(fleet, 'b').id] },
    ])
  })

  it('gives an unresolved read its file, line, cause and remedy, also inside a module', async () => {
    const fleet = await scan({
      'app/main.tf': `${backend('app')}variable "stage" {}\nmodule "a" {\n  source = "../shared"\n  stage = var.stage\n}\n`,
      'shared/reads.tf': `variable "stage" {}\n\n${read('vpc', '"${var.stage}/vpc"')}`,
    })
    expect(fleet.problems.filter(({ kind }) => kind === 'unresolved-read')).toMatchObject([
      {
        evidence: { repo: 'live', file: 'shared/reads.tf', line: 3 },
        message: expect.stringContaining('s3://states/*/vpc, which is not fully known: var.stage has no value'),
        remedy: expect.stringContaining('tfleet.yaml'),
      },
    ])
  })

  it('leaves out backups and lock files, but not another state in a folder called backups', async () => {
    const fleet = await scan(
      {},
      { states: states('a.tfstate', 'a.tfstate.backup', 'a.tfstate.tflock', 'backups/a.tfstate') },
    )
    expect(names(fleet)).toEqual(['a', 'backups/a'])
  })
})

describe('edges', () => {
  const seen = ({ edges }: Fleet) => edges.map(({ seenIn }) => seenIn.join())

  it.each([
    ['code', read('vpc', '"vpc"'), {}],
    ['state', '', reading('vpc')],
    ['code,state', read('vpc', '"vpc"'), reading('vpc')],
  ])('says that a read was seen in %s', async (where, body, recorded) => {
    const fleet = await scan(
      { 'app/main.tf': backend('app') + body },
      { states: { ...states('vpc'), app: state('app', recorded) } },
    )
    expect(seen(fleet)).toEqual([where])
  })

  it('lets state settle a read that code leaves open', async () => {
    const fleet = await scan(
      { 'app/main.tf': `${backend('app')}variable "key" {}\n${read('vpc', 'var.key')}` },
      { states: { ...states('vpc'), app: state('app', reading('vpc')) } },
    )
    expect(edges(fleet)).toEqual(['app -> vpc'])
    expect(problems(fleet, 'unresolved-read')).toEqual([])
  })

  it('keeps a stack’s id when its folder moves or goes', async () => {
    const idWith = async (files) => (await scan(files, { states: states('app.tfstate') })).stacks[0]?.id
    const id = await idWith({ 'a/main.tf': backend('app.tfstate') })
    expect([await idWith({ 'b/main.tf': backend('app.tfstate') }), await idWith({})]).toEqual([id, id])
  })
})

describe('tfleet.yaml', () => {
  const scanWith = (files, settings: object) => scan(files, { config: repoSettings(settings) })

  it('fills bucket and key templates, the later entry winning', async () => {
    const fleet = await scanWith(
      { 'aws/prod/app/main.tf': EMPTY_BACKEND, 'aws/dev/app/main.tf': EMPTY_BACKEND, 'other/main.tf': backend('own') },
      {
        paths: [
          { match: 'aws', backend: { bucket: '{repo}-{2}', key: '{path:2}/{name}' } },
          { match: '**/dev/*', backend: { bucket: 'sandbox' } },
        ],
      },
    )
    expect(backends(fleet)).toEqual({
      'aws/prod/app': 'live-prod/prod/app/app',
      'aws/dev/app': 'sandbox/dev/app/app',
      other: 'states/own',
    })
  })

  it('makes a stack of a folder with no backend block, but not of an unused module inside one', async () => {
    const fleet = await scanWith(
      { 'app/main.tf': '', 'app/unused/main.tf': '' },
      { backend: { bucket: 'states', key: '{1}' } },
    )
    expect(backends(fleet)).toEqual({ app: 'states/app' })
  })

  it('stands in for run_cmd', async () => {
    const files = { 'root.hcl': ROOT_HCL.replace('"states"', 'run_cmd("bucket")'), 'app/terragrunt.hcl': unit() }
    expect(backends(await scanWith(files, { backend: { bucket: 'given' } }))).toEqual({ app: 'given/app.tfstate' })
  })

  it('gives each path its own environment', async () => {
    const files = {
      'root.hcl': ROOT_HCL.replace('"states"', 'get_env("B")'),
      'a/terragrunt.hcl': unit(),
      'b/terragrunt.hcl': unit(),
    }
    const fleet = await scanWith(files, { env: { B: 'usual' }, paths: [{ match: 'b', env: { B: 'own' } }] })
    expect(backends(fleet)).toEqual({ a: 'usual/a.tfstate', b: 'own/b.tfstate' })
  })

  it.each([
    [{ env: { TF_VAR_name: 'environment' } }, {}, 'environment'],
    [{ env: { TF_VAR_name: 'environment' } }, { 'prod/app/terraform.tfvars': 'name = "own"' }, 'own'],
    [{ var_files: '/vars/{1}.tfvars' }, { 'prod/app/terraform.tfvars': 'name = "own"' }, 'file'],
    [{ var_files: '../../vars/*.tfvars' }, {}, 'file'],
    [{ var_files: '/vars/prod.tfvars', vars: { name: 'given' } }, {}, 'given'],
  ])('ranks the variables of %j and %j as Terraform does', async (settings, more, key) => {
    const main = `${backend('app')}variable "name" {}\n${read('a', 'var.name')}`
    const fleet = await scanWith({ 'prod/app/main.tf': main, 'vars/prod.tfvars': 'name = "file"', ...more }, settings)
    expect(readsOf(fleet, 'prod/app')).toEqual([`states/${key}`])
  })

  it('makes a stack of each backend file and workspace that it names', async () => {
    const files = {
      'app/main.tf': EMPTY_BACKEND,
      'ci/a/app.ini': 'bucket = "a"\nkey = "app"',
      'ci/b/app.ini': 'bucket = "b"\nkey = "app"',
    }
    const fleet = await scanWith(files, { backend_files: '/ci/*/{name}.ini', workspaces: ['blue'] })
    expect(Object.values(backends(fleet))).toEqual(['a/env:/blue/app', 'b/env:/blue/app'])
  })

  it('excludes folders, which stacks may still use as modules', async () => {
    const fleet = await scanWith(
      {
        'old/a/main.tf': backend('old') + read('a', '"a"'),
        'app/main.tf': `${backend('app')}module "a" {\n  source = "../old/a"\n}\n`,
      },
      { exclude: 'old' },
    )
    expect(names(fleet)).toEqual(['app'])
    expect(readsOf(fleet, 'app')).toEqual(['states/a'])
  })

  it('gives its version only to stacks that pin none', async () => {
    const fleet = await scanWith(
      { 'a/main.tf': backend('a'), 'b/main.tf': backend('b'), 'b/.terraform-version': '1.3.9' },
      { version: '1.5.7' },
    )
    expect(['a', 'b'].map((name) => code(fleet, name).pin)).toMatchObject([
      { version: '1.5.7', file: 'tfleet.yaml' },
      { version: '1.3.9', file: 'b/.terraform-version' },
    ])
  })
})
