import { describe, expect, it } from 'vitest'
import { parseConfigFile } from '@/lib/config/parse-file'
import { CodeView } from '@/lib/fleet/code-view'
import { LIMITS } from '@/lib/hcl/limits'
import { MODULES, scanFleet, stackNamed } from '../support/fleet'
import { backend, code, EMPTY_BACKEND, problems, read, repoSettings, ROOT_HCL, scan, unit } from './support'

const counted = (expression) => `resource "null_resource" "a" {\n  count = ${expression}\n}\n`
const COUNTED = `variable "n" {}\n${counted('var.n')}`
const PLAIN = { 'app/main.tf': backend('app') + COUNTED }
const plain = (expression) => ({ 'app/main.tf': backend('app') + counted(expression) })
const inUnit = (body) => ({ 'root.hcl': ROOT_HCL, 'app/main.tf': COUNTED, 'app/terragrunt.hcl': unit(body) })
const extra = (body) => inUnit(`terraform {\n extra_arguments "a" {\n commands = ["plan"]\n ${body}\n }\n}`)
const range = (length) => Array.from({ length }, (_, index) => index)
const LARGE = '#'.repeat(LIMITS.fileBytes + 1)
const BOMB = `a0: &a0 [x, x]\n${range(40)
  .map((n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)
  .join('\n')}\n`

function gapsOf(fleet) {
  const incomplete = fleet.stacks.filter(({ code }) => !new CodeView(code, 'terraform', fleet.outlines).isComplete)
  return incomplete.map(({ code }) => code.path)
}

async function expectGap(files, named, more = {}) {
  const { fleet, assess } = await scanFleet({ files: { ...files, 'good/main.tf': backend('good') }, ...more })
  const shown = fleet.problems.filter(({ kind, stacks }) => kind === 'unreadable-code' && stacks.length > 0)
  expect(shown.map(({ subject, message }) => `${subject}: ${message}`)).toEqual([expect.stringContaining(named)])
  expect(problems(fleet, 'unread-file')).toEqual([])
  expect(gapsOf(fleet)).toEqual([expect.stringMatching(/^app/)])
  const { name } = fleet.stacks.find(({ id }) => id === shown[0].stacks[0])
  expect(stackNamed(assess('1.9.8'), name).findings).toContainEqual(
    expect.objectContaining({ rule: 'unreadable-code', severity: 'gap' }),
  )
}

describe.each([
  ['broken', '{ "a": ${ ['],
  ['UTF-16', Buffer.from('\ufeffn = 1\n', 'utf16le')],
  ['too large', LARGE],
  ['a link to nowhere', { link: 'nowhere' }],
])('a file that is %s is a named gap on its stack alone', (_, content) => {
  it.each([
    ['app/terraform.tfvars', PLAIN],
    ['app/terraform.tfvars.json', PLAIN],
    ['app/a.auto.tfvars', plain('1')],
    ['app/more.tf.json', PLAIN],
    ['app/.terraform-version', PLAIN],
    ['app/mise.toml', PLAIN],
    ['app/.terraform.lock.hcl', PLAIN],
    ['app/prod.tfbackend', { 'app/main.tf': EMPTY_BACKEND }],
    ['app/env/prod.conf', { 'app/main.tf': EMPTY_BACKEND, 'app/env/dev.conf': 'bucket = "b"\nkey = "dev"' }],
    ['app/prod.tfvars', { 'app/main.tf': EMPTY_BACKEND, 'app/prod.tfbackend': 'bucket = "b"\nkey = "k"' }],
    ['app/a.yaml', plain('length(yamldecode(file("a.yaml")))')],
    ['app/a.json', plain('length(jsondecode(file("${path.module}/a.json")))')],
    [
      'app/a.tftpl',
      { 'app/main.tf': `${backend('app')}output "a" { value = templatefile("\${path.module}/a.tftpl", {}) }` },
    ],
    ['app/key.json', { 'app/main.tf': backend('app') + read('a', 'jsondecode(file("key.json")).key') }],
    ['app/b.auto.tfvars', inUnit('')],
    ['app/parent.hcl', inUnit('include "b" {\n  path = "parent.hcl"\n}')],
    ['app/env.hcl', inUnit('inputs = { n = read_terragrunt_config("env.hcl").locals.n }')],
    ['app/read.tfvars', inUnit('inputs = jsondecode(read_tfvars_file("read.tfvars"))')],
    ['app/terragrunt.values.hcl', inUnit('inputs = { n = values.n }')],
    ['app/inputs.yaml', inUnit('inputs = merge({ n = 1 }, yamldecode(file("inputs.yaml")))')],
    ['app/required.tfvars', extra('required_var_files = ["required.tfvars"]')],
    ['app/optional.tfvars', extra('optional_var_files = ["optional.tfvars"]')],
    ['app/flag.tfvars', extra('arguments = ["-var-file=flag.tfvars"]')],
    ['app/env.json', extra('env_vars = jsondecode(file("env.json"))')],
    [
      'app/n.json',
      inUnit('generate "a" {\n path = "a.tf"\n contents = "locals { n = ${jsondecode(file("n.json"))} }"\n}'),
    ],
  ])('%s', (path, files) => expectGap({ ...files, [path]: content }, `live/${path}:`))
})

describe('a named gap', () => {
  const calls = (times, source) => range(times).map((n) => `module "c${n}" {\n  source = "${source}"\n}\n`)
  const chain = range(700).map((n) => `l${n + 1} = local.l${n}`)

  it.each([
    ['an empty pin file', { ...PLAIN, 'app/.terraform-version': '' }, 'names no version'],
    ['a value without quotes', { ...PLAIN, 'app/terraform.tfvars': '\nn = two' }, 'terraform.tfvars:2: a name'],
    ['a lock without a version', { ...PLAIN, 'app/.terraform.lock.hcl': 'provider "a/b" {}' }, 'no version'],
    ['a missing file', plain('length(file("none"))'), 'does not exist'],
    ['a file outside the repo', plain('length(file("../../a"))'), 'outside the scanned repo'],
    [
      'a missing required variable file',
      extra('required_var_files = ["none.tfvars"]'),
      'app/none.tfvars does not exist',
    ],
    ['a missing Terragrunt file', inUnit('inputs = read_terragrunt_config("no.hcl").inputs'), 'no.hcl does not exist'],
    [
      'a missing include of a file that is read',
      { ...inUnit('inputs = read_terragrunt_config("a.hcl").inputs'), 'app/a.hcl': 'include {\n path = "no.hcl"\n}' },
      'an include could not be loaded',
    ],
    [
      'a broken generated variable file',
      inUnit('generate "a" {\n path = "a.auto.tfvars"\n contents = "n = ["\n}'),
      'app/terragrunt.hcl:4: the generated a.auto.tfvars',
    ],
    [
      'a stack file that is cut off',
      {
        'root.hcl': ROOT_HCL,
        'units/a/terragrunt.hcl': unit(),
        'app/terragrunt.stack.hcl': 'unit "a" {\n source = "../units/a"\n path = "a"\n values = {',
      },
      'app/terragrunt.stack.hcl:',
    ],
    [
      'a broken file of another version manager further up',
      { 'app/a/main.tf': backend('app'), 'app/a/.terraform-version': '1.5.7', 'app/mise.toml': '[' },
      'app/mise.toml',
    ],
    ['the limit of one count', plain('100001'), 'app/main.tf:8: count is above the limit of 100,000'],
    [
      'the limit of instances',
      {
        'app/main.tf':
          backend('app') +
          range(7)
            .map((n) => counted('100000').replace('"a"', `"a${n}"`))
            .join(''),
      },
      'limit of 500,000',
    ],
    ['the limit of steps', plain('length(setproduct(range(999), range(999), range(9)))'), 'limit of 2,000,000'],
    [
      'the limit of depth',
      { ...plain('local.l700'), 'app/locals.tf': `locals {\nl0 = 1\n${chain.join('\n')}\n}` },
      'limit of 600',
    ],
    [
      'the limit of JSON, which try() does not hide',
      { ...plain('try(length(jsondecode(file("a.json"))), 0)'), 'app/a.json': '['.repeat(300) + ']'.repeat(300) },
      'app/a.json:1: JSON nests deeper',
    ],
    [
      'the limit of YAML, which try() does not hide',
      { ...plain('try(length(yamldecode(file("a.yaml"))), 0)'), 'app/a.yaml': BOMB },
      'app/a.yaml:1: YAML expands to more than the limit',
    ],
    ['deep YAML', { ...plain('length(yamldecode(file("a")))'), 'app/a': '['.repeat(5000) + ']'.repeat(5000) }, 'nests'],
    ['YAML that holds itself', plain('length(yamldecode("&a [*a]"))'), 'without end'],
    [
      'the limit of repeated local calls',
      {
        'app/main.tf': backend('app') + calls(80, '../modules/a').join(''),
        'modules/a/main.tf': calls(80, '../b').join(''),
        'modules/b/main.tf': '',
      },
      'limit of 5,000',
    ],
  ])('comes of %s', (_, files, named) => expectGap(files, named))

  it.each([['terraform.tfvars'], ['.terraform-version']])('comes of a broken %s in a unit’s source', (name) =>
    expectGap(
      { ...inUnit(`terraform {\n source = "git::${MODULES}/a.git?ref=v1"\n}`), '.terraform-version': '1.5.7' },
      `app/terragrunt.hcl:5: ${name}:1 of its source`,
      { modules: { a: { v1: { 'a.tf': '', [name]: '{' } } } },
    ),
  )

  it.each(['${path.module}/a.json', 'a.json'])('comes of reading %s in a module from another repo', (path) =>
    expectGap(
      { 'app/main.tf': backend('app') + calls(1, `git::${MODULES}/a.git?ref=v1`) },
      'app/main.tf:8: paths and files are not evaluated',
      { modules: { a: { v1: { 'main.tf': counted(`jsondecode(file("${path}"))`), 'a.json': '1' } } } },
    ),
  )

  it('reaches every stack from atlantis.yaml, which may pin any', async () => {
    const fleet = await scan({ ...PLAIN, 'good/main.tf': backend('good'), 'atlantis.yaml': BOMB })
    expect(gapsOf(fleet)).toEqual(['app', 'good'])
    expect(problems(fleet, 'unreadable-code')).toEqual([expect.stringContaining('YAML expands to more than')])
  })
})

describe('no gap', () => {
  it.each([
    ['CODEOWNERS', { ...PLAIN, CODEOWNERS: Buffer.from('* @a', 'utf16le') }],
    ['.terraform-version', { ...PLAIN, '.terraform-version': '', 'app/.terraform-version': '1.5.7' }],
    ['app/policy.json', { ...inUnit('inputs = { n = 1, policy = file("policy.json") }'), 'app/policy.json': LARGE }],
  ])('comes of a %s that decides nothing, but it is named', async (path, files) => {
    const fleet = await scan(files)
    expect(problems(fleet, 'unread-file')).toEqual([expect.stringContaining(`live/${path}:1`)])
    expect(gapsOf(fleet)).toEqual([])
  })

  it.each([
    ['length(data.a.b.ids)', 'it depends on data.a.b, which is known only when Terraform runs'],
    ['var.n', 'var.n has no value'],
  ])('comes of count = %s, whose reason is kept', async (expression, reason) => {
    const fleet = await scan({ ...plain(expression), 'app/more.tf': 'variable "n" {}\ndata "a" "b" {}' })
    expect(code(fleet, 'app').unknownExpansions).toEqual({ 'null_resource.a': reason })
    expect(gapsOf(fleet)).toEqual([])
  })

  it('comes of a missing file that try() expects', async () => {
    const fleet = await scan(plain('length(try(yamldecode(file("none.yaml")), []))'))
    expect(code(fleet, 'app')).toMatchObject({ expansions: { 'null_resource.a': 0 }, problems: [] })
    expect(problems(fleet, 'unread-file')).toEqual([])
  })
})

describe('YAML aliases', () => {
  it('are decoded however many there are', async () => {
    const entries = range(5000).map((n) => `  e${n}: { <<: *base }`)
    const fleet = await scan({
      ...plain('sum([for entry in yamldecode(file("a.yaml")).entries : entry.size])'),
      'app/a.yaml': `base: &base { size: 2 }\nentries:\n${entries.join('\n')}`,
    })
    expect(code(fleet, 'app').expansions).toEqual({ 'null_resource.a': 10_000 })
  })

  it('are limited in tfleet.yaml by their size alone', () => {
    const paths = range(150).map((n) => `      - { match: a${n}, env: *env }`)
    const text = `repos:\n  - source: live\n    env: &env { A: b }\n    paths:\n${paths.join('\n')}`
    expect(parseConfigFile('tfleet.yaml', text).repos[0].paths[149].env).toEqual({ A: 'b' })
    expect(() => parseConfigFile('tfleet.yaml', BOMB)).toThrow('tfleet.yaml: YAML expands to more than the limit')
  })
})

describe('a var_files pattern', () => {
  const withVariable = (key, rest) => `${backend(key)}variable "n" { default = 1 }\n${rest}`
  const FILES = {
    'count/main.tf': withVariable('count', counted('var.n')),
    'read/main.tf': withVariable('read', read('a', 'var.n')),
    'source/main.tf': withVariable('source', 'module "a" {\n source = "./${var.n}"\n}'),
    'state/main.tf': withVariable('${var.n}', ''),
    'root.hcl': ROOT_HCL,
    'unit/terragrunt.hcl': unit(),
    'unit/main.tf': COUNTED,
    'given/main.tf': withVariable('given', counted('var.n')),
    'given/terraform.tfvars': 'n = 2',
    'unused/main.tf': withVariable('unused', 'resource "a" "b" {\n for_each = { a = var.n }\n}'),
    'vars/count.tfvars': 'n = 3',
  }
  const withProblems = ({ stacks }) => stacks.filter(({ code }) => code.problems.length > 0).map(({ name }) => name)

  it('that matches no file is shown once, and is a gap where an unset variable matters', async () => {
    const fleet = await scan(FILES, { config: repoSettings({ var_files: ['/varz/{name}.tfvars'] }) })
    expect(problems(fleet, 'unmatched-pattern')).toEqual([
      'live: /varz/{name}.tfvars: This var_files pattern matches no file.',
    ])
    expect(withProblems(fleet)).toEqual(['count', 'read', 'source', 'state', 'unit'])
    expect(code(fleet, 'count').problems[0].message).toBe(
      'var.n is not set, and the var_files pattern /varz/{name}.tfvars in tfleet.yaml matches no file',
    )
  })

  it('that matches for some folders is no problem', async () => {
    const fleet = await scan(FILES, { config: repoSettings({ var_files: ['/vars/{name}.tfvars'] }) })
    expect([problems(fleet, 'unmatched-pattern'), withProblems(fleet)]).toEqual([[], []])
    expect(code(fleet, 'count').expansions).toEqual({ 'null_resource.a': 3 })
  })

  it('is judged for its own entry of paths', async () => {
    const paths = ['count', 'read'].map((match) => ({ match, var_files: ['/vars/{name}.tfvars'] }))
    expect(withProblems(await scan(FILES, { config: repoSettings({ paths }) }))).toEqual(['read'])
  })
})
