import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { unique } from '@/lib/common/collections'
import { scanSample } from '../support/fleet'
import { makeRepo } from '../support/git'
import { type Seaweed, startSeaweed } from '../support/seaweed'
import { temporaryDirectory } from '../support/temporary'
import { realTerraform, succeeds } from '../support/terraform'
import { TERRAGRUNT_REPOS } from '../support/terragrunt-repos'
import { toolPath } from '../support/tools'

let seaweed: Seaweed
beforeAll(async () => {
  seaweed = await startSeaweed()
})
afterAll(() => seaweed?.stop())

/** These commands only parse. Should one ask for a state all the same, it reaches the local server. */
function terragrunt(directory: string, args: string[], env = {}): string {
  return execFileSync(toolPath('terragrunt-1.0.6', 'terragrunt'), args, {
    cwd: directory,
    encoding: 'utf8',
    stdio: 'pipe',
    env: {
      NODE_ENV: 'test',
      PATH: process.env.PATH,
      HOME: temporaryDirectory(),
      AWS_ACCESS_KEY_ID: seaweed.accessKey,
      AWS_SECRET_ACCESS_KEY: seaweed.secretKey,
      AWS_ENDPOINT_URL: seaweed.endpoint,
      AWS_CONFIG_FILE: devNull,
      AWS_EC2_METADATA_DISABLED: 'true',
      CHECKPOINT_DISABLE: '1',
      TG_TF_PATH: toolPath('terraform-1.9.8', 'terraform'),
      TG_NON_INTERACTIVE: 'true',
      ...env,
    },
  })
}

function findUnits(directory: string, env = {}): { units: string[]; edges: string[] } {
  const found: { type: string; path: string; dependencies?: string[] }[] = JSON.parse(
    terragrunt(directory, ['find', '--dependencies', '--json'], env),
  )
  // Templates are listed too, and are units only once they are copied.
  const units = found.filter(({ type, path }) => type === 'unit' && !path.startsWith('catalog/'))
  return {
    units: units.map(({ path }) => path).sort(),
    edges: unique(units.flatMap(({ path, dependencies = [] }) => dependencies.map((on) => `${path} -> ${on}`))).sort(),
  }
}

test('the sample fleet has the units and dependencies that Terragrunt finds', async () => {
  const { fleet, config } = await scanSample()
  const pathOf = (id: string) => fleet.stacks.find((stack) => stack.id === id)?.code?.path
  let edgeCount = 0
  for (const { name, source } of config.repos) {
    const units = fleet.stacks.filter(({ code }) => code?.repo === name && code.kind === 'terragrunt')
    const edges = fleet.edges
      .filter(({ kind, consumer }) => kind === 'dependency' && units.some(({ id }) => id === consumer))
      .map(({ consumer, producer }) => `${pathOf(consumer)} -> ${pathOf(producer)}`)
    const real = findUnits(source)
    // Terragrunt also lists a parent that has the name of a unit's file.
    const realUnits = real.units.filter((path) => path !== '.' || !existsSync(join(source, 'terragrunt.hcl')))

    expect(unique(units.map(({ id }) => pathOf(id))).sort(), name).toEqual(realUnits)
    expect(unique(edges).sort(), name).toEqual(real.edges)
    edgeCount += edges.length
  }
  expect(edgeCount).toBeGreaterThan(10)
})

test.each(TERRAGRUNT_REPOS)('$name: Terragrunt gives the recorded result', ({ files, env, keys, edges = [] }) => {
  const { directory } = makeRepo(files)
  for (const path of Object.keys(files).filter((file) => /^(?!catalog\/).*\/terragrunt\.stack\.hcl$/.test(file)))
    terragrunt(join(directory, path, '..'), ['stack', 'generate'], env)

  const found = findUnits(directory, env)
  const keyOf = (unit: string) =>
    JSON.parse(terragrunt(join(directory, unit), ['render', '--json'], env)).remote_state.config.key
  expect(Object.fromEntries(found.units.map((unit) => [unit, keyOf(unit)]))).toEqual(keys)
  expect(found.edges).toEqual(edges)
})

test('a pin in the source’s repo outranks the live repo’s, a generated one outranks both, and a null input stays null', async () => {
  const modules = makeRepo({
    '.terraform-version': '1.3.9',
    'app/main.tf':
      'variable "name" {\n  default = "default"\n}\noutput "name" {\n  value = coalesce(var.name, "none")\n}\n',
  })
  const unit = `terraform {\n  source = "git::${modules.url}//app"\n}\ninputs = { name = null }\n`
  const generate =
    'generate "pin" {\n  path = ".terraform-version"\n  if_exists = "overwrite"\n  disable_signature = true\n  contents = "1.9.8"\n}\n'
  const { directory } = makeRepo({
    '.terraform-version': '1.5.7',
    'plain/terragrunt.hcl': unit,
    'generating/terragrunt.hcl': unit + generate,
  })
  const { shell } = realTerraform(seaweed)
  const stateOf = async (path: string) => {
    await succeeds(shell(join(directory, path), 'terragrunt apply'))
    return JSON.parse(await succeeds(shell(join(directory, path), 'terragrunt state pull 2>/dev/null')))
  }
  expect(await stateOf('plain')).toMatchObject({ terraform_version: '1.3.9', outputs: { name: { value: 'none' } } })
  expect(await stateOf('generating')).toMatchObject({ terraform_version: '1.9.8' })
})
