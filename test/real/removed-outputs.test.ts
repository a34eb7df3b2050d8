// test/gate/outputs.test.ts holds the gate to the same cases.
import { execFile } from 'node:child_process'
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { DEPENDENCY_CASES, OTHER_OUTPUT, OUTPUTS, remoteStateCases } from '../support/output-cases'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { toolPath } from '../support/tools'

const TERRAFORM = toolPath('terraform-1.9.8', 'terraform')
const TERRAGRUNT = toolPath('terragrunt-1.0.6', 'terragrunt')
const MISSING = /Unsupported attribute|Invalid index|has no attribute|attribute "a" is required|no expression succeeded/

/** With local states and built-in resources only, so nothing is downloaded. Returns the errors, or null. */
function failureOf(program: string, cwd: string, ...args: string[]): Promise<string | null> {
  const env = {
    NODE_ENV: process.env.NODE_ENV,
    PATH: process.env.PATH,
    HOME: cwd,
    CHECKPOINT_DISABLE: '1',
    TF_INPUT: '0',
    TF_CLI_ARGS_apply: '-auto-approve -no-color',
    TF_CLI_ARGS_plan: '-no-color',
    TG_TF_PATH: TERRAFORM,
    TG_NON_INTERACTIVE: 'true',
  }
  return new Promise((resolve) =>
    execFile(program, args, { cwd, env }, (error, _, stderr) => resolve(error && stderr.replace(/\s+/g, ' '))),
  )
}

const states = temporaryDirectory()
const localState = (name: string): string => `terraform {\n backend "local" { path = "${states}/${name}.tfstate" }\n}\n`

beforeAll(async () => {
  const producers = {
    'old-net': OUTPUTS.a + OUTPUTS.b,
    'new-net': OUTPUTS.b,
    'old-db': OTHER_OUTPUT,
    'new-db': OTHER_OUTPUT,
    none: '',
  }
  for (const [name, code] of Object.entries(producers)) {
    const folder = writeFiles(temporaryDirectory(), { 'main.tf': code + localState(name) })
    expect([await failureOf(TERRAFORM, folder, 'init'), await failureOf(TERRAFORM, folder, 'apply')]).toEqual([
      null,
      null,
    ])
  }
})

describe('a reader of remote state', () => {
  const casesAt = (time: string) =>
    remoteStateCases((producer) => `backend = "local"\nconfig = { path = "${states}/${time}-${producer}.tfstate" }`)
  const cases = casesAt('old').map(([name, expected, files], index) => ({
    name,
    expected,
    files,
    later: casesAt('new')[index][2],
  }))

  it.concurrent.each(cases)('through $name: $expected', async ({ expected, files, later }) => {
    const folder = writeFiles(temporaryDirectory(), files)
    if ('m/main.tf' in files) await failureOf(TERRAFORM, folder, 'get')
    expect(await failureOf(TERRAFORM, folder, 'plan')).toBeNull()
    expect(await failureOf(TERRAFORM, writeFiles(folder, later), 'plan')).toEqual(
      expected === 'breaks' ? expect.stringMatching(MISSING) : null,
    )
  })

  it('fails on a state that does not exist, whatever its defaults', async () => {
    const read = `backend = "local"\nconfig = { path = "${states}/absent.tfstate" }\ndefaults = { a = "" }`
    const folder = writeFiles(temporaryDirectory(), {
      'main.tf': `data "terraform_remote_state" "net" {\n${read}\n}\n`,
    })
    expect(await failureOf(TERRAFORM, folder, 'plan')).toContain('Unable to find remote state')
  })
})

describe('a Terragrunt unit', () => {
  function unitReading(state: string, files): string {
    const root = writeFiles(temporaryDirectory(), { 'net/terragrunt.hcl': '', 'net/main.tf': localState(state) })
    return writeFiles(join(root, 'app'), files)
  }

  it.concurrent.each(DEPENDENCY_CASES.map(([name, expected, files, loses]) => ({ name, expected, files, loses })))(
    'with $name: $expected',
    async ({ expected, files, loses }) => {
      const failure = await failureOf(TERRAGRUNT, unitReading(loses ? 'none' : 'new-net', files), 'apply')
      expect(failure).toEqual(expected === 'breaks' ? expect.stringMatching(MISSING) : null)
    },
  )

  it.concurrent.each([
    ['mocks', 'dependency "net" {\n config_path = "../net"\n mock_outputs = { a = "" }\n}\n', true],
    ['dependencies', 'dependencies {\n paths = ["../net"]\n}\n', true],
    ['skip_outputs', 'dependency "net" {\n config_path = "../net"\n skip_outputs = true\n}\n', false],
  ])('on a deleted unit, with %s', async (_, text, fails) => {
    const folder = unitReading('old-net', { 'terragrunt.hcl': text, 'main.tf': '' })
    rmSync(join(folder, '../net'), { recursive: true })
    expect(await failureOf(TERRAGRUNT, folder, 'plan')).toEqual(fails ? expect.stringContaining('not exist') : null)
  })
})
