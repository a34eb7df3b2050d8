import { describe, expect, it } from 'vitest'
import { parseConfigFile } from '@/lib/config/parse-file'
import {
  backend,
  backends,
  code,
  edges,
  EMPTY_BACKEND,
  problems,
  read,
  readsOf,
  repoSettings,
  scan,
  stack,
  states,
  unit,
} from './support'

const ROOT = `remote_state {
  backend = "s3"
  config = { bucket = "states", key = "\${get_env("STAGE")}/\${path_relative_to_include()}" }
}`
const UNITS = {
  'root.hcl': ROOT,
  'net/terragrunt.hcl': unit(),
  'app/terragrunt.hcl': unit('dependency "net" {\n  config_path = "../net"\n}'),
}
const READER = `variable "stage" {}\n${read('net', '"${var.stage}/net"')}`
const settingsFile = (key: string) => `bucket = "states"\nkey = "${key}"\n`

describe('variants', () => {
  it('makes a stack with its own state of each, and keeps dependencies within one', async () => {
    const fleet = await scan(UNITS, {
      states: states('dev/net', 'prod/net', 'dev/app', 'prod/app'),
      config: repoSettings({ variants: ['dev', 'prod'], env: { STAGE: '{variant}' } }),
    })
    expect(stack(fleet, 'app [prod]').state?.key).toBe('prod/app')
    expect(edges(fleet)).toEqual(['app [dev] -> net [dev]', 'app [prod] -> net [prod]'])
    expect(fleet.problems).toEqual([])
  })

  it('takes settings for each, and lets a later entry narrow the list', async () => {
    const variants = { dev: { env: { STAGE: 'd' } }, prod: { env: { STAGE: 'p' } } }
    const config = repoSettings({ variants, paths: [{ match: 'app', variants: ['prod'] }] })
    expect(backends(await scan(UNITS, { config }))).toEqual({
      'app [prod]': 'states/p/app',
      'net [dev]': 'states/d/net',
      'net [prod]': 'states/p/net',
    })
  })

  it('applies to the units of a stack file', async () => {
    const files = {
      'root.hcl': ROOT,
      'units/net/terragrunt.hcl': unit(),
      'live/terragrunt.stack.hcl': 'unit "net" {\n  source = "../units/net"\n  path = "net"\n}',
    }
    const fleet = await scan(files, { config: repoSettings({ variants: ['a', 'b'], env: { STAGE: '{variant}' } }) })
    expect(Object.values(backends(fleet))).toEqual(['a', 'b'].map((v) => `states/${v}/live/.terragrunt-stack/net`))
  })

  it('pairs with backend files by name, and keeps a file that no variant is named for', async () => {
    const files = {
      'app/main.tf': EMPTY_BACKEND + READER,
      'app/dev.tfbackend': settingsFile('dev/app'),
      'app/production.tfbackend': settingsFile('prod/app'),
      'app/tools.tfbackend': settingsFile('tools/app'),
    }
    const fleet = await scan(files, {
      config: repoSettings({ variants: ['dev', 'prod'], vars: { stage: '{variant}' } }),
    })
    expect(backends(fleet)).toEqual({
      'app [dev]': 'states/dev/app',
      'app [prod]': 'states/prod/app',
      'app [tools.tfbackend]': 'states/tools/app',
    })
    expect(readsOf(fleet, 'app [prod]')).toEqual(['states/prod/net'])
    expect(readsOf(fleet, 'app [tools.tfbackend]')).toEqual(['states/*/net'])
  })

  it.each([
    ['that the bucket shows', {}, states('env:/dev/app', 'env:/prod/app')],
    ['that it names', { workspaces: '{variant}' }, undefined],
  ])('pairs with workspaces %s', async (_, more, objects) => {
    const config = repoSettings({ variants: ['dev', 'prod'], vars: { stage: '{variant}' }, ...more })
    const fleet = await scan({ 'app/main.tf': backend('app') + READER }, { config, states: objects })
    expect(backends(fleet)).toEqual({ 'app [dev]': 'states/env:/dev/app', 'app [prod]': 'states/env:/prod/app' })
    expect(code(fleet, 'app [prod]').workspace).toBe('prod')
    expect(readsOf(fleet, 'app [dev]')).toEqual(['states/dev/net'])
  })

  it('leaves a folder one stack if no variant changes it, and reports variants that differ but share a state', async () => {
    const files = { 'iam/main.tf': backend('iam'), 'app/main.tf': backend('app') + READER }
    const fleet = await scan(files, {
      config: repoSettings({ variants: ['dev', 'prod'], vars: { stage: '{variant}' } }),
    })
    expect(Object.keys(backends(fleet))).toEqual(['app [dev]', 'app [prod]', 'iam'])
    expect(problems(fleet, 'shared-state')).toHaveLength(1)
  })

  it('reports the var file that one variant lacks', async () => {
    const files = { 'app/main.tf': EMPTY_BACKEND + READER, 'app/dev.tfvars': 'stage = "dev"' }
    const settings = {
      variants: ['dev', 'prod'],
      var_files: '{variant}.tfvars',
      backend: { bucket: 'b', key: '{variant}' },
    }
    const fleet = await scan(files, { config: repoSettings(settings) })
    expect(problems(fleet, 'unmatched-pattern')).toEqual([expect.stringContaining('prod.tfvars')])
    expect(code(fleet, 'app [dev]').problems).toEqual([])
    expect(code(fleet, 'app [prod]').problems).toHaveLength(1)
  })

  it('takes a name with no settings, and explains a mistake', () => {
    const parse = (variants: string) => parseConfigFile('t', `repos:\n  - source: a\n    variants:${variants}`)
    expect(parse('\n      dev:\n      prod: { version: 1.5.7 }').repos[0]?.variants).toHaveLength(2)
    expect(() => parse(' [a/b]')).toThrow('a name takes letters')
    expect(() => parse('\n      dev: { var_file: a }')).toThrow('Did you mean "var_files"?')
  })
})

it('leaves the folders under `except` out of an entry', async () => {
  const files = { 'net/main.tf': EMPTY_BACKEND, 'net/peering/main.tf': backend('own') }
  const paths = [{ match: 'net', except: 'net/*', backend: { bucket: 'states', key: 'net' } }]
  expect(backends(await scan(files, { config: repoSettings({ paths }) }))).toEqual({
    net: 'states/net',
    'net/peering': 'states/own',
  })
})

describe('backend files outside a stack’s folder', () => {
  const KEY_ONLY = 'terraform {\n  backend "s3" {\n    key = "k"\n  }\n}\n'
  const locations = async (files, settings = {}) =>
    Object.entries(backends(await scan(files, { config: repoSettings(settings) }))).map(
      ([name, location]) => `${name.split(' ')[0]} ${location}`,
    )

  it.each([[{}], [{ backend_files: '/backends/*.hcl' }]])(
    'go to the folder that they name, with %j',
    async (settings) => {
      const folders = ['app', 'app-db', 'net', 'net/peering']
      const files = Object.fromEntries(
        folders.flatMap((folder) => [
          [`${folder}/main.tf`, EMPTY_BACKEND],
          [`backends/prod-${folder.replace('/', '-')}.hcl`, settingsFile(`prod/${folder}.tfstate`)],
        ]),
      )
      expect((await locations(files, settings)).sort()).toEqual(
        folders.map((f) => `${f} states/prod/${f}.tfstate`).sort(),
      )
    },
  )

  it('go to their own environment, and to every folder that has none', async () => {
    const files = {
      'stacks/production/app/main.tf': KEY_ONLY,
      'stacks/dns/main.tf': KEY_ONLY.replace('"k"', '"dns"'),
      'backends/dev.hcl': 'bucket = "d"',
      'backends/prod.hcl': 'bucket = "p"',
    }
    expect(await locations(files)).toEqual(['stacks/dns d/dns', 'stacks/dns p/dns', 'stacks/production/app p/k'])
  })

  it.each([
    ['backend', { 'backend.hcl': 'bucket = "b"' }],
    ['shared', { 'shared.tfbackend': 'bucket = "b"' }],
    ['load-testing', { 'prod.tfbackend': 'bucket = "b"' }],
  ])('still serve every folder when one is called %s', async (name, shared) => {
    const files = { ...shared, 'app/main.tf': KEY_ONLY, [`${name}/main.tf`]: KEY_ONLY.replace('"k"', '"j"') }
    expect(await locations(files)).toEqual(['app b/k', `${name} b/j`])
  })

  it('go to their own type of backend', async () => {
    const files = {
      'app/main.tf': KEY_ONLY,
      'backends/aws.hcl': 'bucket = "b"',
      'backends/azure.hcl': 'storage_account_name = "a"\nkey = "z"',
      'backends/eu.gcs.tfbackend': 'bucket = "g"',
    }
    expect(await locations(files)).toEqual(['app b/k'])
  })
})
