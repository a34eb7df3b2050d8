import { expect, it } from 'vitest'
import {
  assessStacks,
  backendOf,
  CHECK,
  findingsOf,
  scanStacks,
  severitiesOf,
  verdictsOf,
} from '../../support/readiness'

const backendWith = (argument: string) => ({ 'main.tf': backendOf('app').replace('bucket', `${argument}\nbucket`) })

it.each([
  ['list()', { code: 'locals {\n  a = list("x")\n}\n' }, '0.14.11', '0.15.0', 2],
  ['a quoted type', { code: 'variable "a" {\n  type = "string"\n}\n' }, '0.14.11', '0.15.0', 2],
  ['the `check` block', { code: CHECK }, '1.5.0', '1.4.7', 1],
  ['`role_arn` of the `s3` backend', { files: backendWith('role_arn = "arn"') }, '1.9.8', '1.10.0', 2],
  ['`use_lockfile` of the `s3` backend', { files: backendWith('use_lockfile = true') }, 'tofu-1.10.0', 'tofu-1.9.4', 2],
])('knows where %s is accepted', async (what, spec, accepts, rejects, line) => {
  const { assess } = await scanStacks({ app: { version: '0.13.7', ...spec } })
  expect([verdictsOf(assess(accepts)).app, verdictsOf(assess(rejects)).app]).toEqual(['ready', 'needs-work'])
  expect(findingsOf(assess(rejects), 'app', 'language')).toMatchObject([
    { severity: 'blocker', message: expect.stringContaining(what), evidence: [{ file: 'app/main.tf', line }] },
  ])
})

it('warns of a deprecation from its first release, and only notes it on a stack that is there', async () => {
  const files = backendWith('dynamodb_table = "locks"')
  const { assess } = await scanStacks({ app: { version: '1.5.7', files } })
  expect(['1.10.5', '1.11.0'].map((target) => severitiesOf(assess(target), 'app', 'language'))).toEqual([
    [],
    ['warning'],
  ])
  expect(severitiesOf(await assessStacks('1.11.0', { app: { version: '1.11.4', files } }), 'app', 'language')).toEqual([
    'note',
  ])
})

it('is quiet for a type constraint that looks like the removed function', async () => {
  const assessment = await assessStacks('1.9.8', {
    app: { version: '0.13.7', code: 'variable "a" {\n  type = list(string)\n}\n' },
  })
  expect(findingsOf(assessment, 'app', 'language')).toEqual([])
})

const RENDERS = 'locals {\n  a = templatefile("${path.module}/templates/task.json", {})\n}\n'
const TEMPLATE = '{\n  "tags": ${jsonencode(map("a", 1))}\n}\n'

it.each([
  ['the stack', { code: RENDERS, files: { 'templates/task.json': TEMPLATE } }, 'app/templates/task.json'],
  [
    'a path without `path.module`',
    { code: 'locals {\n  a = templatefile("t.tpl", {})\n}\n', files: { 't.tpl': TEMPLATE } },
    'app/t.tpl',
  ],
  [
    'a Terragrunt unit',
    { code: RENDERS, files: { 'terragrunt.hcl': '', 'templates/task.json': TEMPLATE } },
    'app/templates/task.json',
  ],
  [
    'a child module',
    {
      code: 'module "m" {\n  source = "./m"\n}\n',
      files: { 'm/main.tf': RENDERS, 'm/templates/task.json': TEMPLATE },
    },
    'app/m/templates/task.json',
  ],
])('finds a removed function in a template of %s', async (_, spec, file) => {
  const { assess } = await scanStacks({ app: { version: '0.13.7', ...spec } })
  expect(verdictsOf(assess('0.14.11')).app).toBe('ready')
  expect(findingsOf(assess('0.15.0'), 'app', 'language')).toMatchObject([
    { severity: 'blocker', evidence: [{ file, line: 2 }] },
  ])
})

it('tells apart modules that differ only in a template, and passes over one that is missing', async () => {
  const calling = (files) => ({
    version: '0.13.7',
    code: 'module "m" {\n  source = "./m"\n}\n',
    files: { 'm/main.tf': RENDERS, ...files },
  })
  const assessment = await assessStacks('1.9.8', {
    fixed: calling({ 'm/templates/task.json': 'map("text") ${jsonencode(tomap({}))}' }),
    missing: calling({}),
    old: calling({ 'm/templates/task.json': TEMPLATE }),
  })
  expect(verdictsOf(assessment)).toEqual({ fixed: 'ready', missing: 'ready', old: 'needs-work' })
})
