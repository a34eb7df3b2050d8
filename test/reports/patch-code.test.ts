import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { planFor } from '@/lib/upgrades/assess'
import { BUCKET, type FleetSpec, MODULES, scanConfig, scanFleet, stackNamed } from '../support/fleet'
import { fleetOf, requires, stateOf } from '../support/readiness'
import { startRegistry } from '../support/registry-server'
import { type Files, writeFiles } from '../support/temporary'
import { hold, type Patched, patchFleet, patchScanned } from './patching'

const modules = { vpc: { 'v1.0.0': { 'main.tf': requires('< 1.6') }, 'v1.1.0': { 'main.tf': requires('>= 1.0') } } }
const VPC = `git::${MODULES}/vpc.git`
const INCLUDE = 'include {\n  path = find_in_parent_folders("root.hcl")\n}\n'
const REMOTE_STATE = `remote_state {
  backend = "s3"
  config = {
    bucket = "${BUCKET}"
    key    = "\${path_relative_to_include()}.tfstate"
  }
}
`

const call = (name: string, ref = 'v1.0.0'): string => `module "${name}" {\n  source = "${VPC}?ref=${ref}"\n}\n`
const source = (ref: string): string => `terraform {\n  source = "${VPC}?ref=${ref}"\n}\n`
const verdictAfter = ({ after }: Patched, name: string): string => stackNamed(after.assess('1.9.8'), name).verdict

/** The units `app` and `other`, on 1.5.7. */
function units(root: string, unit: string, more: { files?: Files; config?: string } = {}): FleetSpec {
  const files: Files = { '.terraform-version': '1.5.7\n', 'root.hcl': REMOTE_STATE + root }
  for (const name of ['app', 'other'])
    Object.assign(files, { [`${name}/terragrunt.hcl`]: INCLUDE + unit, [`${name}/empty.tf`]: '' })
  const states = { 'app.tfstate': stateOf('app', '1.5.7'), 'other.tfstate': stateOf('other', '1.5.7') }
  return { files: { ...files, ...more.files }, states, modules, config: more.config }
}

describe('constraints in a patch', () => {
  it.each([
    [
      'versions.tf',
      '\uFEFFterraform {\r\n  # required_version = "= 1.5.7"\r\n  required_version   = "= 1.5.7" # ours\r\n}',
      '  = "= 1.9.8" # ours',
    ],
    ['versions.tf', 'terraform { required_version = "~> 1.5.0" }\n', '"~> 1.9.0" }'],
    ['versions.tf.json', '{"terraform": {"required_version": "\\u003c 1.6"}}\n', '"< 1.10"}}'],
  ])('changes only the constraint in %s: %j', async (name, text, expected) => {
    const patched = await patchFleet(fleetOf({ app: { version: '1.5.7', files: { [name]: text } } }))
    const withoutIt = (content: string): string => content.replace(/"[^"]*"(?=[ }])/, '')
    expect(patched.read(`app/${name}`)).toContain(expected)
    expect(withoutIt(patched.read(`app/${name}`))).toBe(withoutIt(text))
    expect(verdictAfter(patched, 'app')).toBe('done')
  })

  it('widens a shared one so that it still admits the stacks that stay', async () => {
    const code = 'module "shared" {\n  source = "../modules/shared"\n}\n'
    const files = { 'modules/shared/main.tf': requires('< 1.6') }
    const patched = await patchFleet(
      fleetOf({ app: { version: '1.5.7', code }, old: { version: '1.0.11', code } }, { files, config: hold('old') }),
    )
    expect(patched.read('modules/shared/main.tf')).toBe(requires('>= 1.0.11, < 1.10.0'))
    expect(patched.warnings).toEqual([expect.stringContaining('for all the stacks that load that file')])
  })

  it('leaves a linked one that is another stack’s only pin, and with it the stack’s own pin', async () => {
    const stacks = {
      app: { writtenBy: '1.5.7', files: { 'versions.tf': requires('1.5.7') } },
      other: { writtenBy: '1.5.7', files: { 'versions.tf': { link: '../app/versions.tf' } } },
    }
    const held = await patchFleet(fleetOf(stacks, { config: hold('other') }))
    expect([held.patches, held.skipped[0]?.reason]).toEqual([
      [],
      expect.stringContaining('`other` cannot be upgraded now'),
    ])

    const together = await patchFleet(fleetOf(stacks))
    expect([verdictAfter(together, 'app'), verdictAfter(together, 'other')]).toEqual(['done', 'done'])
  })

  it('overrides Terragrunt’s inherited constraint in the unit', async () => {
    const patched = await patchFleet(units('terraform_version_constraint = "= 1.5.7"\n', '', { config: hold('other') }))
    expect(patched.touched).toEqual(['M app/terragrunt.hcl', '?? app/.terraform-version'])
    expect(verdictAfter(patched, 'app')).toBe('done')
  })

  it('finds one inside a generate block', async () => {
    const generate = `generate "versions" {\n  path = "versions.tf"\n  if_exists = "overwrite"\n  contents = <<EOF\n${requires('~> 1.5.0')}EOF\n}\n`
    const patched = await patchFleet(units(generate, ''))
    expect(patched.read('root.hcl')).toBe(REMOTE_STATE + generate.replace('~> 1.5.0', '~> 1.9.0'))
  })

  it.each([
    [
      'a file',
      'file("common/versions.tpl")',
      { 'common/versions.tpl': `# ours\n${requires('1.5.7')}` },
      'common/versions.tpl',
    ],
    [
      'a template',
      'templatefile("versions.tpl", { a = 1 })',
      { 'versions.tpl': `# \${a}\n${requires('1.5.7')}` },
      'versions.tpl',
    ],
    ['a local', `<<EOF\n${requires('${local.terraform_version}')}EOF`, {}, 'root.hcl'],
  ])('follows a generate block to %s', async (_, contents, files, edited) => {
    const generate = `generate "v" {\n  path = "v.tf"\n  if_exists = "overwrite"\n  contents = ${contents}\n}\n`
    const locals = edited === 'root.hcl' ? 'locals {\n  terraform_version = "1.5.7"\n}\n' : ''
    const patched = await patchFleet(units(locals + generate, '', { files }))
    expect([patched.touched, verdictAfter(patched, 'app')]).toEqual([['M .terraform-version', `M ${edited}`], 'done'])
  })

  it.each([
    ['', 'M root.hcl'],
    [hold('other'), 'M app/terragrunt.hcl'],
  ])('switches the tool in terraform_binary: %j', async (config, edited) => {
    const { touched, pins } = await patchFleet(units('terraform_binary = "terraform"\n', '', { config }), {
      target: 'tofu-1.9.1',
    })
    expect(touched).toContain(edited)
    expect(pins).toEqual({ app: 'tofu-1.9.1', other: config ? '1.5.7' : 'tofu-1.9.1' })
  })

  it('overrides an inherited binary that has the version in its name', async () => {
    const patched = await patchFleet(
      units('terraform_binary = "/opt/terraform-1.5.7"\n', '', { config: hold('other') }),
    )
    expect([patched.touched, patched.pins]).toEqual([['M app/terragrunt.hcl'], { app: '1.9.8', other: '1.5.7' }])
  })

  it('leaves a file that is not UTF-8', async () => {
    const files = { 'versions.tf': Buffer.from(`# Größe\n${requires('< 1.6')}`, 'latin1') }
    const { patches, skipped } = await patchFleet(fleetOf({ app: { version: '1.5.7', files } }))
    expect([patches, skipped[0]?.reason]).toEqual([[], expect.stringContaining('not UTF-8')])
  })
})

describe('module refs in a patch', () => {
  it('changes each call, and no comment', async () => {
    const text = (ref: string): string =>
      `# was ?ref=v1.0.0"\n${call('a', `${ref}&depth=1`)}${call('b', ref)}`.replaceAll('\n', '\r\n')
    const patched = await patchFleet(
      fleetOf({ app: { version: '1.5.7', files: { 'calls.tf': text('v1.0.0') } } }, { modules }),
    )
    expect(patched.read('app/calls.tf')).toBe(text('v1.1.0'))
    expect(verdictAfter(patched, 'app')).toBe('done')
  })

  it('finds a call that has moved since the plan was saved, and leaves one whose ref has changed', async () => {
    const before = await scanFleet(
      fleetOf(
        {
          a: { version: '1.5.7', files: { 'calls.tf': call('x') } },
          b: { version: '1.5.7', files: { 'calls.tf': call('x') } },
        },
        { modules },
      ),
    )
    const plan = planFor(before.assess('1.9.8'))
    writeFiles(before.root, {
      'live/a/calls.tf': null,
      'live/a/z.tf': `\n\n${call('x')}`,
      'live/b/calls.tf': call('x', 'main'),
    })
    const { read, skipped, pins } = await patchScanned(await scanConfig(join(before.root, 'tfleet.yaml')), { plan })
    expect([read('a/z.tf'), pins]).toEqual([`\n\n${call('x', 'v1.1.0')}`, { a: '1.9.8', b: '1.5.7' }])
    expect(skipped).toMatchObject([{ stack: 'b', reason: expect.stringContaining('not where the plan expects it') }])
  })

  it('changes a unit’s local that only its source reads', async () => {
    const unit = (tag: string): string => `locals {\n  tag = "${tag}"\n}\n${source('${local.tag}')}`
    expect((await patchFleet(units('', unit('v1.0.0')))).read('app/terragrunt.hcl')).toBe(INCLUDE + unit('v1.1.0'))

    const alsoAnInput = await patchFleet(units('', `${unit('v1.0.0')}inputs = { tag = local.tag }\n`))
    expect([alsoAnInput.patches, alsoAnInput.skipped[0]?.reason]).toEqual([
      [],
      expect.stringContaining('not written as plain text'),
    ])
  })

  it('changes an included source only when all of its units move', async () => {
    const all = await patchFleet(units(source('v1.0.0'), ''))
    expect(all.read('root.hcl')).toBe(REMOTE_STATE + source('v1.1.0'))

    const one = await patchFleet(units(source('v1.0.0'), '', { config: hold('other') }))
    expect([one.patches, one.skipped[0]?.reason]).toEqual([[], expect.stringContaining('also the source for `other`')])
  })

  it('leaves a jump that would destroy, and with it the pin', async () => {
    const resource = (name: string): string => `resource "null_resource" "${name}" {}\n`
    const renamed = {
      vpc: {
        'v1.0.0': { 'main.tf': `${requires('< 1.0')}${resource('this')}locals {\n  a = list("x")\n}\n` },
        'v2.0.0': { 'main.tf': requires('>= 1.0') + resource('that') },
      },
    }
    const state = JSON.parse(stateOf('app', '0.14.11', { hasResource: true }))
    state.resources[0].module = 'module.x'
    const { patches, skipped } = await patchFleet(
      fleetOf({ app: { version: '0.14.11', code: call('x'), state: JSON.stringify(state) } }, { modules: renamed }),
    )
    expect([patches, skipped[0]?.reason]).toEqual([[], 'It would destroy objects, or put them at risk.'])
  })

  it('changes a registry module’s version, in a call and in a unit’s source', async () => {
    const registry = await startRegistry({
      'acme/vpc/aws': { '1.0.0': `${VPC}?ref=v1.0.0`, '1.1.0': `${VPC}?ref=v1.1.0` },
    })
    onTestFinished(() => registry.stop())
    const config = `modules:\n  mirrors: { "${MODULES}/": modules/ }\n  registries: { registry.example.com: "${registry.url}" }`
    const called = (version: string): string =>
      `module "x" {\n  source  = "registry.example.com/acme/vpc/aws"\n  version = "${version}"\n}\n`
    const sourced = (version: string): string =>
      `${INCLUDE}terraform {\n  source = "tfr://registry.example.com/acme/vpc/aws?version=${version}"\n}\n`
    const files = { 'app/empty.tf': called('~> 1.0.0'), 'other/terragrunt.hcl': sourced('1.0.0') }
    const { read } = await patchFleet(units('', '', { files, config }))
    expect([read('app/empty.tf'), read('other/terragrunt.hcl')]).toEqual([called('1.1.0'), sourced('1.1.0')])
  })

  it('pins generated units, and leaves their sources', async () => {
    const generated = (template: string): FleetSpec => ({
      files: {
        '.terraform-version': '1.5.7\n',
        'root.hcl': REMOTE_STATE,
        'catalog/unit/terragrunt.hcl': INCLUDE + template,
        'prod/terragrunt.stack.hcl': 'unit "app" {\n  source = "../catalog/unit"\n  path   = "app"\n}\n',
      },
      states: { 'prod/.terragrunt-stack/app.tfstate': stateOf('app', '1.5.7') },
      modules,
    })
    expect((await patchFleet(generated(source('v1.1.0')))).touched).toEqual(['M .terraform-version'])
    const { patches, skipped } = await patchFleet(generated(source('v1.0.0')))
    expect([patches, skipped[0]?.reason]).toEqual([[], expect.stringContaining('A stack file generates the unit')])
  })

  it('refuses a tag that would break out of its string', async () => {
    const before = await scanFleet(fleetOf({ app: { version: '1.5.7', code: call('x') } }, { modules }))
    const plan = JSON.parse(JSON.stringify(planFor(before.assess('1.9.8'))).replaceAll('v1.1.0', '${file(\\"x\\")}'))
    const { patches, skipped } = await patchScanned(before, { plan })
    expect([patches, skipped[0]?.reason]).toEqual([[], expect.stringContaining('characters that a source cannot hold')])
  })

  it('leaves a whole group out when one of its stacks cannot be edited', async () => {
    const cycle = {
      a: { version: '0.12.17', reads: ['b'] },
      b: {
        version: '0.12.17',
        reads: ['a'],
        files: { '.terraform-version': Buffer.from('0.12.17 # Größe', 'latin1') },
      },
    }
    const { plan, patches, skipped } = await patchFleet(fleetOf(cycle, { config: 'plan: { releases: [0.12.20] }' }), {
      target: '0.12.20',
    })
    expect(plan.waves[0]?.steps.map(({ group }) => group)).toEqual(['group-1', 'group-1'])
    expect([patches, skipped[0]?.reason]).toEqual([[], expect.stringContaining('together with `b`')])
  })
})
