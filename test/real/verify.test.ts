import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import type { Validation } from '@/lib/fleet/validation'
import type { Report } from '@/lib/reports/json-schema'
import { OWN_SUMMARIES } from '@/lib/verify/own-summaries'
import { startCli, tfleet } from '../support/cli'
import { type FleetSpec, MODULES, writeFleet } from '../support/fleet'
import { backendOf, fleetOf } from '../support/readiness'
import { startRegistry } from '../support/registry-server'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { writePlugins } from '../support/terraform'
import { toolPath } from '../support/tools'
import { until } from '../support/until'

const binary = (release: string) =>
  release.startsWith('tofu') ? toolPath(`open${release}`, 'tofu') : toolPath(`terraform-${release}`, 'terraform')
const PLUGINS = writePlugins(temporaryDirectory())
const RESOURCE = 'resource "null_resource" "a" {}\n'
/** Only a real binary evaluates this. */
const BAD_CALL = 'output "size" {\n  value = cidrhost("hunter2", 1)\n}\n'
const source = (repo: string, tag: string) => `git::${MODULES}/${repo}.git?ref=${tag}`
const call = (from: string, more = '') => `module "m" {\n  source = "${from}"\n${more}}\n`

function stacksOf(version: string, code: Record<string, string>, more?: FleetSpec): FleetSpec {
  const specs = Object.entries(code).map(([name, text]) => [name, { version, files: { 'code.tf': text } }])
  return fleetOf(Object.fromEntries(specs), more)
}

async function verify(config: string, target: string, args: string[], env = {}) {
  const output = join(dirname(config), 'evidence.json')
  const common = ['--config', config, '--target', target, '--output', output]
  const outcome = await tfleet(['verify', ...common, ...args], {
    env: { TF_CLI_CONFIG_FILE: undefined, TF_CLI_ARGS_init: `-plugin-dir=${PLUGINS}`, ...env },
  })
  const text = existsSync(output) ? readFileSync(output, 'utf8') : '{"results":[]}'
  const all: Validation[] = JSON.parse(text).results
  const results = Object.fromEntries(all.map(({ path, result, reason }) => [path, reason ?? result]))
  return { ...outcome, output, text, results, of: (name: string) => all.find(({ path }) => path === name)! }
}

async function check(config: string, target: string, evidence: string) {
  const { stdout } = await tfleet([
    'check',
    '--config',
    config,
    '--target',
    target,
    '--evidence',
    evidence,
    '--format=json',
  ])
  const { stacks }: Report = JSON.parse(stdout)
  return Object.fromEntries(stacks.map(({ name, verdict, proof }) => [name, `${verdict} ${proof}`]))
}

function script(text: string): string {
  const path = join(writeFiles(temporaryDirectory(), { terraform: `#!/bin/sh\n${text}\n` }), 'terraform')
  chmodSync(path, 0o755)
  return path
}

function snapshot(directory: string) {
  const paths = readdirSync(directory, { recursive: true, encoding: 'utf8' }).sort()
  return paths.map((path) => [path, statSync(join(directory, path)).mtimeMs])
}

it('validates plain stacks, runs equal code once, and feeds check and report', async () => {
  const config = writeFleet(
    stacksOf(
      '1.5.7',
      {
        a: RESOURCE,
        b: RESOURCE,
        bad: BAD_CALL,
        deep: call(source('vpc', 'v1.0.0')),
        files: `${call('../modules/own')}locals {\n  a = file("../shared/a.json")\n}\n`,
        built: 'locals {\n  a = filemd5("${path.module}/lambda.zip")\n}\n',
        unknown: 'resource "random_id" "a" {\n  byte_length = 1\n}\n',
      },
      {
        files: {
          'modules/own/main.tf': 'locals {\n  b = "b"\n  a = file("${path.module}/data/${local.b}.txt")\n}\n',
          'modules/own/data/b.txt': 'b',
          'shared/a.json': '{}',
          'a/terraform.tfstate': 'not to be read',
        },
        modules: { vpc: { 'v1.0.0': { 'main.tf': call('./inner'), 'inner/main.tf': `\n${BAD_CALL}` } } },
      },
    ),
  )
  const before = snapshot(join(dirname(config), 'live'))
  const scratch = temporaryDirectory()
  const run = await verify(config, '1.9.8', ['--binary', binary('1.9.8')], { TMPDIR: scratch })
  expect(run.results).toEqual({
    ...{ a: 'passed', b: 'passed', files: 'passed', bad: 'refused', deep: 'refused' },
    ...{ built: 'environment', unknown: 'download' },
  })
  expect(run.code).toBe(1)
  expect(run.stderr).toContain('7 stacks in 6 runs: 3 validated, 2 refused, 2 without an answer.')
  expect(run.of('deep').diagnostics).toEqual([
    {
      summary: 'Error in function call',
      address: 'module.m.module.m.output.size',
      at: { module: { repo: 'git.example.com/modules/vpc', ref: 'v1.0.0' }, file: 'inner/main.tf', line: 3 },
    },
  ])
  expect(run.stderr).toMatch(/bad\/code\.tf:2: Error in function call\n.*hunter2/)
  expect(run.text).not.toContain('hunter2')
  expect([snapshot(join(dirname(config), 'live')), readdirSync(scratch)]).toEqual([before, []])

  expect(await check(config, '1.9.8', run.output)).toMatchObject({
    a: 'ready validated',
    bad: 'needs-work none',
    unknown: 'ready none',
  })
  const data = ['--data-dir', temporaryDirectory()]
  await tfleet(['scan', '--config', config, '--evidence', run.output, ...data])
  expect((await tfleet(['report', '--target=1.9.8', '--stack=a', ...data])).stdout).toContain('validated by 1.9.8')
})

it.each(['1.9.8', 'tofu-1.9.1'])('validates Terragrunt units with %s', async (release) => {
  const include = 'include "root" {\n  path = find_in_parent_folders("root.hcl")\n}\n'
  const unit = (from: string, rest = '') => `${include}terraform {\n  source = "${from}"\n}\n${rest}`
  const generate = (name: string, text: string) =>
    `generate "${name}" {\n  path = "${name}.tf"\n  if_exists = "overwrite"\n  contents = <<EOF\n${text}EOF\n}\n`
  const backend = backendOf('${path_relative_to_include()}').replace('states', 'states-${get_aws_account_id()}')
  const config = writeFleet({
    files: {
      '.terraform-version': '1.5.7',
      'root.hcl':
        generate('backend', backend) + generate('names', 'locals {\n  account = "a-${get_aws_account_id()}"\n}\n'),
      'a/terragrunt.hcl': unit(source('app', 'v1.0.0'), 'inputs = { size = 1 }\n'),
      'b/terragrunt.hcl': unit(source('app', 'v1.0.0'), 'inputs = { size = 2 }\n'),
      'local/terragrunt.hcl': unit('../modules//app'),
      'local/own.tf': 'output "own" {\n  value = file("own.txt")\n}\n',
      'local/own.txt': 'own',
      'bad/terragrunt.hcl': unit('../modules//app', generate('more', BAD_CALL)),
      'lost/terragrunt.hcl': unit(source('app', 'v9.0.0')),
      'modules/app/main.tf': call('../inner'),
      'modules/inner/main.tf': RESOURCE,
    },
    modules: { app: { 'v1.0.0': { 'main.tf': `variable "size" {}\noutput "a" {\n  value = local.account\n}\n` } } },
  })
  const run = await verify(config, release, ['--binary', binary(release)])
  expect(run.results, run.stderr).toEqual({ a: 'passed', b: 'passed', local: 'passed', bad: 'refused', lost: 'unread' })
  expect(run.stderr).toContain('5 stacks in 3 runs')
  expect(run.of('bad').diagnostics).toMatchObject([{ at: { module: null, file: 'bad/terragrunt.hcl', line: 7 } }])
})

it('gives OpenTofu the inputs that it evaluates early, and keeps the locked providers across the switch', async () => {
  const early = 'variable "names" {}\nprovider "null" {\n  alias = "each"\n  for_each = var.names\n}\n'
  const log = join(temporaryDirectory(), 'log')
  const config = writeFleet({
    files: {
      'given/terragrunt.hcl': 'inputs = { names = { a = 1 } }\n',
      'given/main.tf': early,
      'wrong/terragrunt.hcl': 'inputs = { names = 1 }\n',
      'wrong/main.tf': early,
      'unset/terragrunt.hcl': '',
      'unset/main.tf': early,
      'locked/main.tf': backendOf('locked') + RESOURCE,
      'locked/.terraform.lock.hcl': 'provider "registry.terraform.io/hashicorp/null" {\n  version = "2.1.2"\n}\n',
    },
  })
  const tofu = script(
    `[ "$1" != validate ] || cat .terraform.lock.hcl >> ${log} 2>&1\nexec ${binary('tofu-1.9.1')} "$@"`,
  )
  const run = await verify(config, 'tofu-1.9.1', ['--binary', tofu])
  expect(run.results, run.stderr).toEqual({ given: 'passed', wrong: 'refused', unset: 'environment', locked: 'passed' })
  expect(readFileSync(log, 'utf8')).toMatch(/opentofu\.org\/hashicorp\/null" \{\s+version += "2\.1\.2"/)
})

it.each(['0.12.31', '0.13.7', '1.9.8'])(
  'reads what init of %s refuses, and lifts only a constraint that is the pin',
  async (release) => {
    const requires = (text: string) => `terraform {\n  required_version = "${text}"\n}\n`
    const config = writeFleet({
      files: {
        'pinned/main.tf': backendOf('pinned') + requires('0.12.17') + RESOURCE,
        'held/main.tf': backendOf('held') + requires('< 0.12.20'),
        'syntax/main.tf': `${backendOf('syntax')}nonsense "a" {}\n`,
      },
    })
    const run = await verify(config, release, ['--binary', binary(release)])
    expect(run.results, run.stderr).toEqual({ pinned: 'passed', held: 'refused', syntax: 'refused' })
    expect(run.of('syntax').diagnostics).toMatchObject([{ summary: 'Unsupported block type', at: { line: 7 } }])
  },
)

it('settles 0.11 to 0.12, which reading leaves unverified', async () => {
  const listing = (item: string) =>
    `variable "names" {\n  default = ["a"]\n}\nresource "null_resource" "a" {\n  triggers = {\n    a = ${item}\n  }\n}\n`
  const config = writeFleet(
    stacksOf('0.11.14', {
      sound: listing('"${var.names[0]}"'),
      broken: listing('"${var.names[0] + true}"'),
      unknown: 'resource "random_id" "a" {\n  byte_length = 1\n}\n',
    }),
  )
  const run = await verify(config, '0.12.31', ['--binary', binary('0.12.31')])
  expect(await check(config, '0.12.31', run.output), run.stderr).toEqual({
    sound: 'ready validated',
    broken: 'needs-work none',
    unknown: 'unverified none',
  })
})

it('validates the patched code of a provider target with each stack’s own binary', async () => {
  const needs = (text: string) => `terraform {\n  required_providers {\n    null = ${text}\n  }\n}\n`
  const lock = 'provider "registry.terraform.io/hashicorp/null" {\n  version = "1.0.0"\n}\n'
  const config = writeFleet(
    fleetOf({
      locked: {
        version: '1.9.8',
        files: { 'a.tf': needs('{ version = "~> 1.0" }') + RESOURCE, '.terraform.lock.hcl': lock },
      },
      old: { version: '0.12.31', files: { 'a.tf': needs('"~> 1.0"') + RESOURCE } },
      bad: { version: '1.9.8', files: { 'a.tf': 'resource "null_resource" "a" {\n  gone = 1\n}\n' } },
      other: { version: '1.5.7', files: { 'a.tf': RESOURCE } },
    }),
  )
  const both = ['--binary', binary('1.9.8'), '--binary', binary('0.12.31')]
  const run = await verify(config, 'null@2.1.2', both)
  expect(run.results, run.stderr).toEqual({ locked: 'passed', old: 'passed', bad: 'refused' })
  expect(run.stderr).toContain('other: not run, as no --binary is 1.5.7.')
  expect(await check(config, 'null@2.1.2', run.output)).toMatchObject({
    locked: expect.stringContaining(' validated'),
    bad: 'needs-work none',
    other: 'unverified none',
  })
  // The folder has only 2.1.2, so a pass would mean that the target was not asked for.
  const absent = await verify(config, 'null@2.2.0', [...both, '--stack=bad', '--stack=old'])
  expect([absent.code, absent.results]).toEqual([2, { bad: 'download', old: 'download' }])
})

it('validates the patched code of a module target, in calls, JSON and Terragrunt sources', async () => {
  const registry = await startRegistry({ 'acme/vpc/aws': { '1.0.0': source('vpc', 'v2.0.0') } })
  const json = { module: { m: { source: 'acme/vpc/aws', version: '~> 1.0' }, n: { source: source('vpc', 'v1.0.0') } } }
  const vpc = { 'v1.0.0': { 'main.tf': '' }, 'v2.0.0': { 'main.tf': RESOURCE }, 'v3.0.0': { 'main.tf': BAD_CALL } }
  const config = writeFleet({
    files: {
      '.terraform-version': '1.5.7',
      'plain/main.tf': `${backendOf('plain')}${call('acme/vpc/aws', '  version = "1.0.0"\n')}module "a" {\n  source = "../modules/wrap"\n}\nmodule "b" {\n  source = "../modules/wrap"\n}\n`,
      'modules/wrap/main.tf': call(source('vpc', 'v1.0.0')),
      'json/main.tf': backendOf('json'),
      'json/calls.tf.json': JSON.stringify(json, null, 1),
      'unit/terragrunt.hcl': `terraform {\n  source = "${source('vpc', 'v1.0.0')}"\n}\n`,
    },
    modules: { vpc },
    config: `modules: { mirrors: { "${MODULES}/": modules/ }, registries: { registry.terraform.io: "${registry.url}" } }`,
  })
  const at = (tag: string, release = '1.5.7') =>
    verify(config, `module:git.example.com/modules/vpc@${tag}`, ['--binary', binary(release)])
  const good = await at('v2.0.0')
  expect(good.results, good.stderr).toEqual({ plain: 'passed', json: 'passed', unit: 'passed' })
  const bad = await at('v3.0.0')
  expect(bad.results).toEqual({ plain: 'refused', json: 'refused', unit: 'refused' })
  expect(bad.of('unit').diagnostics).toMatchObject([{ at: { module: { ref: 'v3.0.0' }, file: 'main.tf' } }])
  expect(await at('v2.0.0', '1.9.8')).toMatchObject({ code: 2, stderr: expect.stringContaining('No stack runs 1.9.8') })
  await registry.stop()
})

it('refuses a binary that is not the target, or is none', async () => {
  const config = writeFleet(stacksOf('1.5.7', { a: '' }))
  const messages = []
  for (const path of [binary('1.5.7'), binary('tofu-1.9.1'), '/bin/true', './missing']) {
    const { code, stderr, results } = await verify(config, '1.9.8', ['--binary', path])
    expect([code, results]).toEqual([2, {}])
    messages.push(stderr)
  }
  expect(messages.join('')).toMatch(
    /is 1\.5\.7, but the target is 1\.9\.8.*\n.*is tofu-1\.9\.1, but.*\n.*does not say that it is.*\n.*no such program/,
  )
})

it('hands on no credentials, shares one plugin cache, and keeps no summary of a provider’s', async () => {
  const home = writeFiles(temporaryDirectory(), {
    '.terraformrc': `provider_installation {\n  filesystem_mirror {\n    path = "${PLUGINS}"\n  }\n}\n`,
  })
  const log = join(temporaryDirectory(), 'log')
  const range = { filename: 'code.tf', start: { line: 1 } }
  const diagnostics = [{ severity: 'error', summary: 'expected a name, got hunter2', range }]
  const wrapper = script(
    `env >> ${log}\n[ "$1" != validate ] || { echo '${JSON.stringify({ valid: false, diagnostics })}'; exit 1; }\nexec ${binary('1.9.8')} "$@"`,
  )
  const names = ['AWS_SECRET_ACCESS_KEY', 'AWS_PROFILE', 'GOOGLE_CREDENTIALS', 'TF_TOKEN_a_b', 'TF_VAR_a', 'ANY_OTHER']
  const cache = temporaryDirectory()
  const run = await verify(writeFleet(stacksOf('1.5.7', { a: RESOURCE })), '1.9.8', ['--binary', wrapper], {
    ...Object.fromEntries(names.map((name) => [name, 'hunter2'])),
    ...{ HOME: home, XDG_CACHE_HOME: cache, TF_CLI_ARGS_init: '-backend-config=secret_key=hunter2' },
  })
  expect(run.of('a').diagnostics, run.stderr).toEqual([
    { summary: null, address: 'null_resource.a', at: { module: null, file: 'a/code.tf', line: 1 } },
  ])
  expect(run.stderr).toContain('got hunter2')
  expect(run.text + readFileSync(log, 'utf8')).not.toContain('hunter2')
  expect(readFileSync(log, 'utf8')).not.toContain(`HOME=${home}`)
  expect(readdirSync(join(cache, 'tfleet/plugins/registry.terraform.io/hashicorp/null'))).toEqual(['2.1.2'])
})

it('gives no answer at the time limit, and leaves nothing behind after Ctrl-C', async () => {
  const started = join(temporaryDirectory(), 'started')
  const slow = script(`[ "$1" != validate ] || { touch ${started}; sleep 600; }\nexec ${binary('1.9.8')} "$@"`)
  const config = writeFleet(stacksOf('1.5.7', { a: '' }))
  const scratch = temporaryDirectory()
  const args = ['verify', '--config', config, '--target=1.9.8', '--binary', slow, '--plugin-dir', PLUGINS]
  const running = await startCli(args, { env: { TMPDIR: scratch } })
  await until('validate', () => existsSync(started))
  expect(await running.stop('SIGINT')).toMatchObject({ code: 2, stdout: '' })
  expect(readdirSync(scratch)).toEqual([])

  const run = await verify(config, '1.9.8', ['--binary', slow, '--timeout=5', '--allow-incomplete'])
  expect([run.code, run.results]).toEqual([0, { a: 'timeout' }])
})

it('lists as the binary’s own only summaries that a real one holds', () => {
  let missing = [...OWN_SUMMARIES]
  for (const release of ['1.9.8', 'tofu-1.9.1', '0.13.7', '0.12.31']) {
    const content = readFileSync(binary(release))
    missing = missing.filter((summary) => !content.includes(summary))
  }
  expect(missing).toEqual([])
})
