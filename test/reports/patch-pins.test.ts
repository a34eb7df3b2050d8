import { describe, expect, it } from 'vitest'
import { steps, WORKFLOW } from '../ci/support'
import { stackNamed } from '../support/fleet'
import { fleetOf, requires, type StackSpec, stateOf } from '../support/readiness'
import type { Files } from '../support/temporary'
import { hold, patchFleet } from './patching'

const UNPINNED: StackSpec = { writtenBy: '1.5.7' }

function patchPair(files: Files, target?: string) {
  return patchFleet(fleetOf({ app: UNPINNED, frozen: UNPINNED }, { files, config: hold('frozen') }), { target })
}

describe('a stack’s own pin', () => {
  it.each([
    ['.terraform-version', '1.5.7'],
    ['.terraform-version', '\uFEFF1.5.7\r\n'],
    ['.terraform-version', '# why\r\n  v1.5.7 # see the wiki\r\n\n# end'],
    ['.tfswitchrc', '1.5.7\n'],
    ['.tool-versions', 'nodejs 20.1.0\r\nterraform   1.5.7 # ours\r\nterragrunt 0.50.0\r\n'],
    ['mise.toml', "[tools]\nnode = '20'\n\"aqua:hashicorp/terraform\" = { version = '1.5.7' } # ours\n"],
    ['.mise.toml', '[tools.terraform]\nversion = "1.5.7"\n'],
  ])('changes nothing but the version in %s: %j', async (name, text) => {
    const { read, touched, pins } = await patchPair({ [`app/${name}`]: text })
    expect(read(`app/${name}`)).toBe(text.replace('1.5.7', '1.9.8'))
    expect([touched, pins.app]).toEqual([[`M app/${name}`], '1.9.8'])
  })

  it('leaves another tool’s equal version alone', async () => {
    const { read } = await patchPair({ 'app/.tool-versions': 'packer 1.5.7\nterraform 1.5.7\n' })
    expect(read('app/.tool-versions')).toBe('packer 1.5.7\nterraform 1.9.8\n')
  })

  it.each([
    ['latest', '1.9.8'],
    ['latest:^1.5', 'latest:^1.9'],
  ])('that says %s becomes %s', async (old, expected) => {
    const { read } = await patchPair({ 'app/.terraform-version': `${old}\n` })
    expect(read('app/.terraform-version')).toBe(`${expected}\n`)
  })

  it('is not invented where nothing would read it', async () => {
    const { touched, skipped } = await patchPair({})
    expect([touched, skipped]).toMatchObject([
      [],
      [{ stack: 'app', reason: expect.stringContaining('Install Terraform 1.9.8') }],
    ])
  })

  it.each([
    ['other stacks have one', { 'frozen/.tool-versions': 'terraform 1.5.7\n' }, '.tool-versions'],
    ['its job runs tfenv', { [WORKFLOW]: steps('run: cd app; tfenv install; terraform apply') }, '.terraform-version'],
  ])('is written for a stack that has none, if %s', async (_, files, name) => {
    const { touched, pins } = await patchPair(files)
    expect([touched, pins.app]).toEqual([[`?? app/${name}`], '1.9.8'])
  })

  it('moves every version manager, so that none disagrees afterwards', async () => {
    const { after, touched } = await patchPair({
      'app/.terraform-version': '1.5.7\n',
      '.tool-versions': 'terraform 1.5.7\n',
    })
    expect(touched).toEqual(['M app/.terraform-version', '?? app/.tool-versions'])
    expect(stackNamed(after.assess('1.9.8'), 'app').facts.stack.code?.pinConflicts).toEqual([])
  })

  it.each([
    ['.terraform-version', '# ours\n1.5.7\n', ['D app/.terraform-version', '?? app/.opentofu-version']],
    ['.tool-versions', 'terraform 1.5.7\n', ['M app/.tool-versions']],
    ['mise.toml', '[tools]\nterraform = "1.5.7"\n', ['M app/mise.toml']],
  ])('switches %s to OpenTofu', async (name, text, expected) => {
    const { touched, pins } = await patchPair({ [`app/${name}`]: text }, 'tofu-1.9.1')
    expect([touched, pins.app]).toEqual([expected, 'tofu-1.9.1'])
  })
})

describe('a pin that other stacks share', () => {
  it.each([
    ['.terraform-version', '1.5.7\n', '.terraform-version'],
    ['.tool-versions', 'terraform 1.5.7\n', '.tool-versions'],
    ['.config/mise.toml', '[tools]\nterraform = "1.5.7"\n', 'mise.toml'],
    ['.tfswitchrc', '1.5.7\n', '.tfswitchrc'],
  ])('is overridden beside the stack when it is inherited from %s', async (name, text, beside) => {
    const { touched, pins } = await patchPair({ [name]: text })
    expect([touched, pins]).toEqual([[`?? app/${beside}`], { app: '1.9.8', frozen: '1.5.7' }])
  })

  it('is edited when all that inherit it are upgraded', async () => {
    const { touched } = await patchFleet(
      fleetOf({ a: UNPINNED, b: UNPINNED }, { files: { '.terraform-version': '1.5.7\n' } }),
    )
    expect(touched).toEqual(['M .terraform-version'])
  })

  it('is overridden in a file that the stack has for other tools, with that file’s line ends', async () => {
    const asdf = await patchPair({ '.tool-versions': 'terraform 1.5.7\n', 'app/.tool-versions': 'a 1\r\nb 2\r\nc 3' })
    expect(asdf.read('app/.tool-versions')).toBe('a 1\r\nb 2\r\nc 3\r\nterraform 1.9.8\r\n')
    const mise = await patchPair({
      'mise.toml': '[tools]\nterraform = "1.5.7"\n',
      'app/mise.toml': '[tools]\nnode = "20"\n[env]\n',
    })
    expect(mise.read('app/mise.toml')).toBe('[tools]\nterraform = "1.9.8"\nnode = "20"\n[env]\n')
  })

  it('is not changed where a stack in a subfolder would follow it', async () => {
    const nested = { app: '1.5.7', 'app/db': UNPINNED }
    const held = await patchFleet(fleetOf(nested, { config: hold('app/db') }))
    expect(held.patches).toEqual([])
    expect(held.skipped).toMatchObject([
      { stack: 'app', reason: expect.stringContaining('would also upgrade `app/db`') },
    ])

    expect((await patchFleet(fleetOf(nested))).pins).toEqual({ app: '1.9.8', 'app/db': '1.9.8' })
    const shielded = await patchFleet(fleetOf({ app: '1.5.7', 'app/db': '1.5.7' }, { config: hold('app/db') }))
    expect(shielded.pins).toEqual({ app: '1.9.8', 'app/db': '1.5.7' })
  })

  it('is changed for a folder’s workspaces only if they all move', async () => {
    const states = { 'env:/prod/app.tfstate': stateOf('prod', '1.5.7') }
    const together = await patchFleet(fleetOf({ app: '1.5.7' }, { states }))
    expect([together.read('app/.terraform-version'), together.changed.length]).toEqual(['1.9.8\n', 2])

    const apart = patchFleet(fleetOf({ app: '1.5.7' }, { states, config: hold('s3://states/env:/prod/*') }))
    await expect(apart).rejects.toThrow('the plan for 1.9.8 has no waves')
  })

  it('is not changed through a link, from either end', async () => {
    const from = await patchPair({
      'frozen/.terraform-version': '1.5.7\n',
      'app/.terraform-version': { link: '../frozen/.terraform-version' },
    })
    expect([from.patches, from.skipped[0]?.reason]).toEqual([[], expect.stringContaining('is a link')])
    const to = await patchPair({
      'app/.terraform-version': '1.5.7\n',
      'frozen/.terraform-version': { link: '../app/.terraform-version' },
    })
    expect([to.patches, to.skipped[0]?.reason]).toEqual([[], expect.stringContaining('would also upgrade `frozen`')])
  })
})

describe('an Atlantis pin', () => {
  const patchProjects = (projects: string, target?: string) =>
    patchPair({ 'atlantis.yaml': `version: 3\nprojects:\n${projects}` }, target)
  const FROZEN = '  - dir: frozen\n    terraform_version: v1.5.7\n'

  it('changes in the stack’s project alone', async () => {
    const { read, touched } = await patchProjects(`${FROZEN}  - dir: app\n    terraform_version: "v1.5.7" # ours\n`)
    expect(read('atlantis.yaml')).toBe(
      `version: 3\nprojects:\n${FROZEN}  - dir: app\n    terraform_version: "v1.9.8" # ours\n`,
    )
    expect(touched).toEqual(['M atlantis.yaml'])
  })

  it.each([
    '  - &base\n    dir: frozen\n    terraform_version: v1.5.7\n  - <<: *base\n    dir: app\n',
    '  - &base\n    dir: frozen\n    terraform_version: v1.5.7\n  - { <<: *base, dir: app }\n',
    '  - dir: frozen\n    terraform_version: &version v1.5.7\n  - dir: app\n    terraform_version: *version\n',
  ])('is overridden in the project when it comes from an anchor: %j', async (projects) => {
    expect((await patchProjects(projects)).pins).toEqual({ app: '1.9.8', frozen: '1.5.7' })
  })

  it.each([
    ['  - &base\n    dir: app\n    terraform_version: v1.5.7\n  - <<: *base\n    dir: frozen\n', 'anchor'],
    ['  - dir: "*"\n    terraform_version: v1.5.7\n', 'also pins `frozen`'],
  ])('is left where other projects take it too: %j', async (projects, reason) => {
    const { patches, skipped } = await patchProjects(projects)
    expect([patches, skipped[0]?.reason]).toEqual([[], expect.stringContaining(reason)])
  })

  it('is added to a project that has neither a version nor an exact constraint', async () => {
    const { touched, pins } = await patchProjects(`  - dir: app\n${FROZEN}`)
    expect([touched, pins.app]).toEqual([['M atlantis.yaml'], '1.9.8'])
  })

  it('is not added where an exact constraint is the pin', async () => {
    const { touched, pins } = await patchPair({
      'atlantis.yaml': 'projects:\n  - dir: app\n',
      'app/v.tf': requires('1.5.7'),
    })
    expect([touched, pins.app]).toEqual([['M app/v.tf'], '1.9.8'])
  })

  it('changes in its anchor when every project on that version is upgraded', async () => {
    const text = 'projects:\n  - &base\n    dir: a\n    terraform_version: v1.5.7\n  - <<: *base\n    dir: b\n'
    const { read } = await patchFleet(fleetOf({ a: UNPINNED, b: UNPINNED }, { files: { 'atlantis.yaml': text } }))
    expect(read('atlantis.yaml')).toBe(text.replace('1.5.7', '1.9.8'))
  })

  it('names the distribution for OpenTofu', async () => {
    const { pins } = await patchProjects(`  - dir: app\n    terraform_version: v1.5.7\n${FROZEN}`, 'tofu-1.9.1')
    expect(pins).toEqual({ app: 'tofu-1.9.1', frozen: '1.5.7' })
  })
})
