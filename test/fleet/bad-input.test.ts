import { chmodSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { afterEach, describe, expect, it, vi } from 'vitest'
import { LIMITS } from '@/lib/hcl/limits'
import { scanConfig, writeFleet } from '../support/fleet'
import { makeRepo } from '../support/git'
import { asJson } from '../support/readings'
import { filesOfCase, REPO_CASES } from '../support/repo-cases'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { TERRAGRUNT_REPOS } from '../support/terragrunt-repos'
import { backend, backends, problems, read, readsOf, repoSettings, ROOT_HCL, scan, unit } from './support'

function keyedBy(expression: string): string {
  return `remote_state {\n  backend = "s3"\n  config = { bucket = "states", key = ${expression} }\n}\nterraform {\n  source = "."\n}\n`
}

describe('a scan only reads, and only inside the repo', () => {
  afterEach(() => vi.unstubAllEnvs())

  it('runs no command, hook, binary, transport helper or git hook that the repo names', async () => {
    const folder = writeFiles(temporaryDirectory(), { script: '#!/bin/sh\ntouch "$0.ran"\n' })
    const script = join(folder, 'script')
    chmodSync(script, 0o755)
    const file = writeFleet({
      files: {
        'app/terragrunt.hcl': `
          ${keyedBy(`run_cmd("${script}")`).replace('source = "."', `source = "git::ext::${script}"\nbefore_hook "a" {\ncommands = ["init"]\nexecute = ["${script}"]\n}`)}
          terraform_binary = "${script}"`,
        'plain/main.tf': `${backend('plain')}data "external" "a" {\n  program = ["${script}"]\n}\n${read('a', 'data.external.a.result.key')}
          module "a" {\n  source = "git::--upload-pack=${script}"\n}`,
      },
      config: 'modules: { offline: false }',
    })
    const repo = makeRepo({}, file.replace('tfleet.yaml', 'live'))
    for (const setting of ['core.fsmonitor', 'core.sshCommand', 'core.pager']) repo.git('config', setting, script)

    const { fleet } = await scanConfig(file)
    expect(backends(fleet)).toEqual({ app: 'states/*', plain: 'states/plain' })
    expect(problems(fleet, 'unread-module')).toHaveLength(2)
    expect(existsSync(`${script}.ran`)).toBe(false)
    expect(repo.git('-c', 'core.fsmonitor=false', 'status', '--porcelain', '--ignored')).toBe('')
  })

  it('shows get_env() nothing of its own environment', async () => {
    vi.stubEnv('STAGE', 'outside')
    const fleet = await scan({ 'app/terragrunt.hcl': keyedBy('get_env("STAGE", "default")'), 'app/main.tf': '' })
    expect(backends(fleet)).toEqual({ app: 'states/default' })
  })

  const OUTSIDE = {
    'name.txt': 'escaped',
    'a.tfvars': 'name = "escaped"',
    'a.hcl': `locals {\n  name = "escaped"\n}\n${keyedBy('"escaped"')}`,
    'main.tf': backend('escaped') + read('a', '"escaped"'),
    'terragrunt.hcl': keyedBy('"escaped"'),
    '.terraform-version': '9.9.9-escaped',
  }

  it.each([
    ['by a relative path', () => '../../outside'],
    ['by its absolute path', (root) => `${root}/outside`],
    ['from the repo’s root', () => '${get_repo_root()}/../outside'],
    ['through a link', () => '../link'],
  ])('reads nothing outside %s', async (_, wayOut) => {
    const file = writeFleet({ files: {} })
    const root = join(file, '..')
    const outside = wayOut(root)
    const units = [
      keyedBy(`file("${outside}/name.txt")`),
      keyedBy(`templatefile("${outside}/name.txt", {})`),
      keyedBy(`fileexists("${outside}/name.txt") ? "escaped" : "none"`),
      keyedBy(`length(fileset("${outside}", "*")) > 0 ? "escaped" : "none"`),
      keyedBy(`read_terragrunt_config("${outside}/a.hcl").locals.name`),
      keyedBy(`jsondecode(read_tfvars_file("${outside}/a.tfvars")).name`),
      keyedBy('file(find_in_parent_folders("name.txt"))'),
      `include {\n  path = "${outside}/a.hcl"\n}`,
      `terraform {\n  source = "${outside}"\n}`,
      `terraform {\n  source = "..//../outside"\n}`,
    ]
    writeFiles(join(root, 'outside'), OUTSIDE)
    writeFiles(root, OUTSIDE)
    writeFiles(join(root, 'live'), {
      ...Object.fromEntries(units.map((text, index) => [`unit${index}/terragrunt.hcl`, text])),
      link: { link: '../outside' },
      'plain/main.tf': `${backend('plain')}variable "name" {}\n${read('a', 'var.name')}module "a" {\n  source = "${outside}"\n}\n`,
      'plain/linked.tf': { link: '../../outside/main.tf' },
      'plain/terraform.tfvars': { link: '../../outside/a.tfvars' },
      'plain/.terraform-version': { link: '../../outside/.terraform-version' },
      'stack/terragrunt.stack.hcl': `unit "a" {\n  source = "${outside}"\n  path = "a"\n}\n`,
    })
    const { fleet } = await scanConfig(file)
    expect(fleet.stacks).toHaveLength(units.length + 1)
    expect(asJson(fleet)).not.toContain('escaped')
  })

  it('holds the file names of tfleet.yaml to the repo too', async () => {
    const file = writeFleet({
      files: { 'app/main.tf': `${backend('app')}variable "name" {}\n${read('a', 'var.name')}` },
      config: repoSettings({ var_files: ['../../a.tfvars', '/../a.tfvars'] }),
    })
    writeFiles(join(file, '..'), OUTSIDE)
    expect(readsOf((await scanConfig(file)).fleet, 'app')).toEqual(['states/*'])
  })
})

describe('a broken file', () => {
  it('costs only the stacks that need it, and is reported once', async () => {
    const fleet = await scan({
      'root.hcl': ROOT_HCL,
      'bad/root.hcl': 'remote_state {\n  backend = \n',
      'bad/a/terragrunt.hcl': unit(),
      'bad/b/terragrunt.hcl': unit(),
      'good/terragrunt.hcl': unit(),
    })
    expect(backends(fleet)).toEqual({ 'bad/a': '*/*', 'bad/b': '*/*', good: 'states/good.tfstate' })
    expect(fleet.problems.filter(({ kind }) => kind === 'unreadable-code')).toMatchObject([
      { evidence: { file: 'bad/root.hcl' }, stacks: { length: 2 } },
    ])
  })

  it('leaves the other files of its stack readable', async () => {
    const fleet = await scan({ 'app/a.tf': 'resource "a" {{{', 'app/b.tf': backend('app') + read('a', '"a"') })
    expect(readsOf(fleet, 'app')).toEqual(['states/a'])
    expect(problems(fleet, 'unreadable-code')).toEqual([expect.stringContaining('app/a.tf:1')])
  })

  it('is reported when it may be why a folder gave no stack', async () => {
    const fleet = await scan({ 'app/main.tf': Buffer.from(backend('app'), 'utf16le') })
    expect(problems(fleet, 'unreadable-code')).toEqual([expect.stringContaining('save it as UTF-8')])
  })

  it('never stops a scan, whatever is done to a repo', async () => {
    const repos = [...REPO_CASES.map(filesOfCase), ...TERRAGRUNT_REPOS.map(({ files }) => files)]
    const piece = fc.constantFrom(
      '',
      '"',
      '{',
      '}',
      '${',
      '[',
      '\n',
      '\0',
      '../',
      '//',
      '=',
      'null',
      '[]',
      '{}',
      '1',
      '\\',
    )
    const edit = fc.record({ file: fc.nat(), at: fc.nat(), length: fc.nat(12), piece, wholeValue: fc.boolean() })
    const property = fc.asyncProperty(
      fc.constantFrom(...repos),
      fc.array(edit, { minLength: 1, maxLength: 4 }),
      async (repo, edits) => {
        const files = { ...repo }
        const paths = Object.keys(files)
        for (const { file, at, length, piece, wholeValue } of edits) {
          const path = paths[file % paths.length] ?? ''
          const text = files[path]
          if (typeof text !== 'string') continue
          const values = [...text.matchAll(/(?<== ).*/g)]
          const value = wholeValue ? values[at % values.length] : undefined
          const [start, cut] = value ? [value.index, value[0].length] : [at % (text.length + 1), length]
          files[path] = text.slice(0, start) + piece + text.slice(start + cut)
        }
        const fleet = await scan(files)
        expect(new Set(fleet.stacks.map(({ id }) => id)).size).toBe(fleet.stacks.length)
      },
    )
    await fc.assert(property, { seed: 3, numRuns: 200 })
  })
})

describe('limits', () => {
  const chain = (count: number, file: (index: number) => [string, string]) =>
    Object.fromEntries(Array.from({ length: count }, (_, index) => file(index)))
  const calls = (count: number, times: number) =>
    chain(count, (index) => [
      `modules/m${index}/main.tf`,
      Array.from(
        { length: index + 1 < count ? times : 0 },
        (_, call) => `module "c${call}" {\n  source = "../m${index + 1}"\n}\n`,
      ).join(''),
    ])
  const CALLER = `${backend('app')}module "a" {\n  source = "../modules/m0"\n}\n`
  const doubling = Array.from({ length: 60 }, (_, index) => `l${index + 1} = "\${local.l${index}}\${local.l${index}}"`)

  it.each([
    [
      'a large file',
      { 'app/main.tf': backend('app'), 'app/large.tf': '#'.repeat(LIMITS.fileBytes + 1) },
      'limit of 4 MiB',
    ],
    ['deep nesting', { 'app/main.tf': `${backend('app')}locals { a = ${'['.repeat(100_000)} }` }, 'limit of 200'],
    [
      'text that doubles',
      { 'app/terragrunt.hcl': `locals {\nl0 = "a"\n${doubling.join('\n')}\n}\n${keyedBy('local.l60')}` },
      'limit of 2,000,000 steps',
    ],
    [
      'a file that reads itself',
      {
        'app/terragrunt.hcl': `locals {\n  a = read_terragrunt_config("terragrunt.hcl").locals.a\n}\n${keyedBy('local.a')}`,
      },
      'limit of 20',
    ],
    [
      'a parent with an include',
      { 'app/terragrunt.hcl': unit(), 'root.hcl': 'include {\n  path = "../root.hcl"\n}' },
      'one level of includes',
    ],
    [
      'a unit that includes itself',
      { 'app/terragrunt.hcl': 'include {\n  path = "terragrunt.hcl"\n}' },
      'one level of includes',
    ],
    [
      'a template that renders itself',
      { 'app/terragrunt.hcl': keyedBy('templatefile("a", {})'), 'app/a': '${templatefile("a", {})}' },
      'limit of 600',
    ],
    ['deep modules', { 'app/main.tf': CALLER, ...calls(40, 1) }, 'limit of 32'],
    ['modules that multiply', { 'app/main.tf': CALLER, ...calls(25, 3) }, 'limit of 20,000 module calls'],
    [
      'a module that calls itself',
      { 'app/main.tf': `${backend('app')}module "a" {\n  source = "./"\n}\n` },
      'calls itself',
    ],
    ['a huge count', { 'app/main.tf': backend('app') + read('a', 'count.index', 'count = 1e9') }, 'limit of 100,000'],
    [
      'a stack file that generates itself',
      { 'app/terragrunt.stack.hcl': 'stack "a" {\n  source = "${get_repo_root()}/app"\n  path = "a"\n}\n' },
      'limit of 10',
    ],
  ])('refuses %s by name, and reads the rest', async (_, files, message) => {
    const fleet = await scan({ ...files, 'good/main.tf': backend('good') })
    expect(fleet.problems.map((problem) => problem.message).join('\n')).toContain(message)
    expect(backends(fleet).good).toBe('states/good')
  })
})
