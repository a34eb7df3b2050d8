import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { parse } from 'yaml'
import { backend, backends, edges, EMPTY_BACKEND, read, readsOf, stack, states, unit } from '../fleet/support'
import { tfleet } from '../support/cli'
import { scanConfig } from '../support/fleet'
import { type Files, temporaryDirectory, writeFiles } from '../support/temporary'

/** Runs `init` in a folder with these files, and saves the draft there. */
async function init(files: Files, args: string[] = [], objects: Files = {}) {
  const cwd = temporaryDirectory()
  writeFiles(cwd, files)
  writeFiles(join(cwd, 'copy'), objects)
  const { code, stdout: draft, stderr } = await tfleet(['init', '--offline', ...args], { cwd })
  expect(code, stderr).toBe(0)
  const scan = async (text = draft) => {
    writeFileSync(join(cwd, 'tfleet.yaml'), text)
    return (await scanConfig(join(cwd, 'tfleet.yaml'))).fleet
  }
  return { cwd, draft, stderr, scan }
}

/** As a user answers: every line of settings that is commented out comes in. */
const uncommented = (draft: string) => draft.replace(/^( +)# (?=- |  )/gm, '$1')
const READER = `variable "where" {}\n${read('net', '"${var.where}/net"')}`

describe('tfleet init', () => {
  it('drafts a file that works as saved, from the working folder by default', async () => {
    const files = {
      'net/main.tf': backend('x/net'),
      'app/main.tf': backend('x/app') + READER,
      'config/all.tfvars': 'where = "x"',
    }
    const { cwd, draft, stderr, scan } = await init(files)
    expect(parse(draft).repos[0].source).toBe('.')
    expect(stderr).toContain('1 certain edge.')
    expect(draft).not.toContain('What is')
    await scan()
    const { code, stdout } = await tfleet(['check', '--target', '1.9', '--format', 'json'], { cwd })
    expect(code).toBe(0)
    expect(JSON.parse(stdout).edges).toMatchObject([{ certainty: 'certain' }])
  })

  it('lists the buckets that backends name, and contacts none', async () => {
    const { draft } = await init({ 'a/main.tf': backend('a') })
    expect(parse(draft).states).toBeNull()
    expect(parse(uncommented(draft)).states).toEqual([{ source: 's3://states' }])
  })

  it('writes paths from the working folder, and goes on until nothing more is found', async () => {
    const files = {
      'live/app/main.tf': EMPTY_BACKEND + READER,
      'live/vars/dev.tfvars': 'where = "d"',
      'live/vars/prod.tfvars': 'where = "p"',
    }
    const { draft, scan } = await init(
      files,
      ['--repo', './live/', '--state', 'states=copy'],
      states('env:/dev/app', 'env:/prod/app'),
    )
    expect(parse(draft).states).toEqual([{ source: 'states=copy' }])
    const fleet = await scan()
    expect(stack(fleet, 'app [prod]').state?.key).toBe('env:/prod/app')
    expect(readsOf(fleet, 'app [prod]')).toEqual(['states/p/net'])
    expect(fleet.problems.filter(({ snippet }) => snippet)).toEqual([])
  })

  it('asks for what it cannot find, in lines that work once they are filled in', async () => {
    const remoteState = (config: string) => `remote_state {\n  backend = "s3"\n  config = { ${config} }\n}\n`
    const { draft, scan } = await init({
      'one/root.hcl': remoteState('bucket = get_env("B"), key = get_env("K")'),
      'one/a/terragrunt.hcl': unit(),
      'two/root.hcl': remoteState('bucket = run_cmd("b"), key = run_cmd("k")'),
      'two/a/terragrunt.hcl': unit(),
      'net/main.tf': backend('x/net'),
      'app/main.tf': `${backend('app')}${READER}module "m" {\n  source = "git::https://git.acme.example/m.git"\n}`,
    })
    expect(edges(await scan())).toEqual(['app -> net'])
    const answered = uncommented(draft).replace('B: VALUE', 'B: b').replace('K: VALUE', 'K: k').replace('BUCKET', 'c')
    expect(parse(answered).modules.allowed_hosts).toEqual(['git.acme.example'])
    const fleet = await scan(answered.replace('- source: s3://states', ''))
    expect(backends(fleet)).toMatchObject({ 'one/a': 'b/k', 'two/a': 'c/two/a/terraform.tfstate' })
    expect(readsOf(fleet, 'app')).toEqual(['states/x/net'])
  })

  it('keeps an existing configuration, but not its secrets', async () => {
    const config = `# Our fleet
target: 1.10
repos:
  - source: ../live # the main one
    env: { STAGE: prod, DB_PASSWORD: swordfish, OTHER: Zx81kQ0pLm }
states:
  - { source: states=../copy, expected_owner: 012345678901 }
modules:
  mirrors: { 'https://a.example/': 'https://me:swordfish@b.example/' }
`
    const files = { 'etc/fleet.yaml': config, 'live/a/main.tf': EMPTY_BACKEND }
    const { draft, stderr, scan } = await init(
      files,
      ['--config', 'etc/fleet.yaml', '--repo', 'live'],
      states('a.tfstate'),
    )
    expect(draft + stderr).not.toMatch(/swordfish|Zx81/)
    expect(stderr).toContain('DB_PASSWORD')
    expect(draft).toMatch(/# Our fleet.*# the main one/s)
    expect(parse(draft)).toMatchObject({
      target: '1.10',
      repos: [{ source: 'live', env: { STAGE: 'prod' } }],
      states: [{ expected_owner: '012345678901' }],
    })
    expect(stack(await scan(), 'a').state?.key).toBe('a.tfstate')
  })

  it('adds nothing to its own draft', async () => {
    const files = {
      'a/main.tf': backend('a') + READER,
      'b/main.tf': EMPTY_BACKEND,
      'c/main.tf': backend('c') + read('b', '"b"'),
    }
    const { cwd, draft, scan } = await init(files)
    await scan()
    const lines = (text: string) =>
      text
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean)
        .sort()
    expect(lines((await tfleet(['init'], { cwd })).stdout)).toEqual(lines(draft))
  })

  it('keeps odd names as text', async () => {
    const folders = ['a: b', '#c', "d'{e}", 'null', 'f\ng']
    const files = Object.fromEntries(
      folders.map((folder) => [`${folder}/main.tf`, backend(`k${folders.indexOf(folder)}`) + READER]),
    )
    const withValues = Object.fromEntries(folders.slice(0, 4).map((folder) => [`${folder}/my.tfvars`, 'where = "x"']))
    const fleet = await (await init({ ...files, ...withValues, 'z/main.tf': backend('z') })).scan()
    for (const folder of ['a: b', '#c', 'null']) expect(readsOf(fleet, folder)).toEqual(['states/x/net'])
  })

  it('fails where there is no stack', async () => {
    expect(await tfleet(['init'])).toMatchObject({ code: 2, stdout: '' })
  })
})
