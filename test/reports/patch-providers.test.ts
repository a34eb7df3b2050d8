import { expect, it } from 'vitest'
import { planFor } from '@/lib/upgrades/assess'
import { callOf, EIP, lock, lockedAt, needs } from '../support/providers'
import { fleetOf, scanStacks, type StackSpecs, unplannedOf, verdictsOf, wavesOf } from '../support/readiness'
import { hold, patchFleet } from './patching'

const patch = (stacks: StackSpecs, more = {}, options = {}) =>
  patchFleet(fleetOf(stacks, more), { target: 'aws@6', ...options })
const withFile = (name: string, text: string) => ({ version: '1.9.8', files: { [name]: text, ...lock('5.100.0') } })
const generate = (contents: string) =>
  `generate "versions" {\n  path = "versions.tf"\n  if_exists = "overwrite"\n  contents = ${contents}\n}\n`
const heredoc = (text: string) => `<<EOF\n${text}EOF`
const UNIT = withFile('terragrunt.hcl', 'include {\n  path = find_in_parent_folders("root.hcl")\n}\n')

it.each([
  [
    'versions.tf',
    'terraform {\n  required_providers {\n    google = { version = "~> 5.0" }\n    aws = {\n      # version = "~> 5.0"\n      version = "AWS"\n    }\n    tls = "~> 5.0"\n  }\n}\n',
  ],
  ['versions.tf', '\uFEFFterraform {\r\n  required_providers {\r\n    aws = "AWS"\r\n  }\r\n}\r\n'],
  ['versions.tf', needs('AWS', 'hashicorp/aws', 'cloud')],
  [
    'providers.tf',
    'provider "aws" {\n  assume_role {}\n  version = "AWS"\n}\nprovider "aws" {\n  alias = "b"\n  version = "AWS"\n}\nprovider "google" {\n  version = "~> 5.0"\n}\n',
  ],
  [
    'versions.tf.json',
    JSON.stringify({ terraform: { required_providers: { tls: { version: '~> 5.0' }, aws: { version: 'AWS' } } } }),
  ],
  ['terragrunt.hcl', generate(heredoc(needs('AWS')))],
  ['terragrunt.hcl', generate(JSON.stringify(needs('AWS')))],
  [
    'terragrunt.hcl',
    `locals {\n  aws_version = "AWS"\n  tls_version = "~> 5.0"\n}\n${generate(heredoc(needs('${local.aws_version}')))}`,
  ],
])('edits only that provider’s constraint in %s: %j', async (name, text) => {
  const { read, touched } = await patch({ app: withFile(name, text.replaceAll('AWS', '~> 5.0')) })
  expect([touched, read(`app/${name}`)]).toEqual([[`M app/${name}`], text.replaceAll('AWS', '~> 6.0')])
})

it('edits the template or the version number that a generated constraint comes from', async () => {
  const fromTemplate = {
    'root.hcl': generate('file("${get_parent_terragrunt_dir()}/templates/versions.tftpl")'),
    'templates/versions.tftpl': needs('~> 5.0'),
  }
  expect((await patch({ app: UNIT }, { files: fromTemplate })).read('templates/versions.tftpl')).toBe(needs('~> 6.0'))
  const locals = 'locals {\n  versions = yamldecode(file(find_in_parent_folders("versions.yaml")))\n}\n'
  const fromYaml = {
    'root.hcl': locals + generate(heredoc(needs('~> ${local.versions.aws}'))),
    'versions.yaml': 'tls: "5.0"\naws: "5.0"\n',
  }
  expect((await patch({ app: UNIT }, { files: fromYaml })).read('versions.yaml')).toBe('tls: "5.0"\naws: "6.0"\n')
})

it('changes the module refs that must go with it, and leaves the lock file and the code to people', async () => {
  const modules = { vpc: { 'v1.0.0': { 'main.tf': needs('~> 5.0') }, 'v2.0.0': { 'main.tf': needs('>= 6.0') } } }
  const { read, touched, skipped } = await patch(
    { app: lockedAt('5.100.0', callOf('vpc', 'v1.0.0') + EIP) },
    { modules },
  )
  expect(touched).toEqual(['M app/main.tf', 'M app/versions.tf'])
  expect(read('app/main.tf')).toContain('?ref=v2.0.0')
  expect(skipped.map(({ edit }) => edit)).toEqual([
    expect.stringContaining('`aws_eip.vpc`'),
    expect.stringContaining('commit `app/.terraform.lock.hcl`'),
  ])
})

it('raises the floor of a stack without a lock file, which is then done', async () => {
  const stacks = { floats: { version: '1.9.8', code: needs('>= 4.0') }, locked: withFile('a.tf', needs('>= 4.0')) }
  const { read, touched, after } = await patch(stacks)
  expect([touched, read('floats/main.tf').includes('">= 6.0"')]).toEqual([['M floats/main.tf'], true])
  expect(verdictsOf(after.assess('aws@6'))).toEqual({ floats: 'done', locked: 'ready' })
})

it('widens the constraint of a local module that a stack which stays also calls', async () => {
  const caller = lockedAt('5.100.0', 'module "a" {\n  source = "../shared"\n}\n')
  const { read, after } = await patch(
    { a: caller, b: caller },
    { files: { 'shared/main.tf': needs('~> 5.0') }, config: hold('b') },
  )
  expect(read('shared/main.tf')).toBe(needs('>= 5.0, < 7.0'))
  expect(verdictsOf(after.assess('1.10.3')).b).toBe('ready')
})

it('upgrades the units that share a generated constraint together, or not at all', async () => {
  const files = { 'root.hcl': generate(heredoc(needs('~> 5.0'))) }
  const both = (await scanStacks({ a: UNIT, b: UNIT }, { files })).assess('aws@6')
  expect(wavesOf(both)).toEqual([['a 6.46.0 group-1', 'b 6.46.0 group-1']])
  expect((await patch({ a: UNIT, b: UNIT }, { files })).touched).toEqual(['M root.hcl'])
  const held = (await scanStacks({ a: UNIT, b: UNIT }, { files, config: hold('b') })).assess('aws@6')
  expect(Object.keys(unplannedOf(held)).sort()).toEqual(['a', 'b'])

  const { touched, skipped } = await patch({ a: UNIT, b: UNIT, added: UNIT }, { files }, { plan: planFor(both) })
  expect([touched, skipped[0].reason]).toEqual([[], expect.stringContaining('`added`')])
})

it('leaves out a stack whose constraint has changed since the plan was saved', async () => {
  const plan = planFor((await scanStacks({ app: lockedAt('5.100.0') })).assess('aws@6'))
  const { touched, skipped } = await patch({ app: withFile('versions.tf', needs('5.100.0')) }, {}, { plan })
  expect([touched, skipped]).toMatchObject([
    [],
    [{ holdsStack: true, reason: expect.stringContaining('no longer "~> 5.0"') }],
  ])
})
