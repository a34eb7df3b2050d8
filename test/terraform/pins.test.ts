import { describe, expect, test } from 'vitest'
import { ancestry } from '@/lib/terraform/file-tree'
import { readAtlantis } from '@/lib/terraform/pins/atlantis'
import { choosePin } from '@/lib/terraform/pins/choose-pin'
import { pinFrom } from '@/lib/terraform/pins/pin'
import { readPinFiles } from '@/lib/terraform/pins/pin-files'
import { memoryTree } from '../support/memory-tree'

const read = (file, text) => readPinFiles(memoryTree({ [file]: text }), '.')

describe('pin files', () => {
  test.each([
    ['.terraform-version', '1.5.7', {}],
    ['.terraform-version', '# why\r\n\r\n v1.5.7 # note\r\n', { line: 3 }],
    ['.terraform-version', 'latest:^1.5\n', { version: null, spec: 'latest:^1.5' }],
    ['.terraform-version', '1.5\n', { version: null, spec: '1.5' }],
    ['.opentofu-version', '1.5.7\n', { tool: 'opentofu' }],
    ['.tool-versions', 'terraform-docs 1.5.7\n# terraform 1.0.0\nterraform\t1.5.7 1.4.0\n', { line: 3 }],
    ['.tool-versions', 'opentofu 1.5.7\n', { tool: 'opentofu' }],
    ['mise.toml', '[tools]\nnode = "20"\nterraform = "1.5.7"\n', { line: 3 }],
    ['.mise.toml', 'tools.terraform = ["1.5.7", "1.4.0"]\n', {}],
    ['.config/mise/config.toml', '[tools]\n"aqua:hashicorp/terraform" = { version = "1.5.7" }\n', { line: 2 }],
    ['mise/config.toml', '[tools.opentofu]\nversion = "1.5.7"\n', { tool: 'opentofu', line: 2 }],
    ['.tfswitchrc', '1.5.7\n', {}],
  ])('%s with %j', (file, text, expected) => {
    expect(read(file, text)).toMatchObject({
      pins: [{ tool: 'terraform', version: '1.5.7', file, line: 1, ...expected }],
      problems: [],
    })
  })

  test.each([
    ['.terraform-version', '', /names no version/],
    ['.terraform-version', 'terraform 1.5.7', /names no version/],
    ['.terraform-version', '1\0.\x005\0', /UTF-16/],
    ['.tool-versions', 'terraform\n', /names no version/],
    ['mise.toml', '[tools\n', /not valid TOML/],
    ['mise.toml', '[tools]\nterraform = 1.10\n', /names no version/],
  ])('%s with %j is a problem', (file, text, message) => {
    expect(read(file, text)).toMatchObject({ pins: [], problems: [{ file, message: expect.stringMatching(message) }] })
  })

  test('a file for other tools selects nothing', () => {
    expect(read('.tool-versions', 'terragrunt 0.50.0\n')).toEqual({ pins: [], problems: [] })
  })
})

describe('atlantis.yaml', () => {
  test('gives each folder its projects', () => {
    const text = `projects:
  - &base
    dir: ./a/
    terraform_version: v1.5.7
  - <<: *base
    workspace: dev
  - dir: 2024
    terraform_distribution: opentofu
    terraform_version: 1.10
  - dir: env/*
`
    const { projectsIn } = readAtlantis(memoryTree({ 'atlantis.yaml': text }))
    expect(projectsIn('a')).toMatchObject([
      { workspace: 'default', pin: { version: '1.5.7', line: 4 } },
      { workspace: 'dev', pin: { version: '1.5.7' } },
    ])
    expect(projectsIn('2024')).toMatchObject([{ pin: { tool: 'opentofu', version: null, spec: '1.10' } }])
    expect([projectsIn('env/x'), projectsIn('b')]).toMatchObject([
      [{ workspace: 'default', pin: expect.objectContaining({ version: null, spec: null, line: 10 }) }],
      [],
    ])
  })

  test.each([
    ['projects: [', /not valid YAML/],
    ['projects: 1', /not in the form/],
    ['projects: *absent', /not in the form/],
    ['p\0r\0', /UTF-16/],
  ])('%j is a problem', (text, message) => {
    expect(readAtlantis(memoryTree({ 'atlantis.yaml': text })).problems[0].message).toMatch(message)
  })
})

describe('the choice', () => {
  const constraint = (spec) => ({ kind: 'constraint', tool: null, version: null, spec, file: 'a/main.tf', line: 1 })
  const fallback = pinFrom('config', 'terraform', '1.0.0', 'tfleet.yaml', 1)

  function choose(files, more = {}) {
    const tree = memoryTree(files)
    const pins = ancestry('a').flatMap((directory) => readPinFiles(tree, directory).pins)
    const { pin, conflicts } = choosePin({
      tool: null,
      explicit: [],
      files: pins,
      constraints: [],
      fallback: null,
      ...more,
    })
    return [pin?.version ?? pin?.spec ?? null, ...conflicts.map(({ file }) => file)]
  }

  test.each([
    ['nothing', {}, {}, [null]],
    ['the nearest file', { 'a/.terraform-version': '1.5.7', '.terraform-version': '1.3.9' }, { fallback }, ['1.5.7']],
    [
      'two managers',
      { 'a/.terraform-version': '1.5.7', '.tool-versions': 'terraform 1.3.9' },
      {},
      ['1.5.7', '.tool-versions'],
    ],
    ['two that agree', { '.terraform-version': '1.5.7', '.tfswitchrc': '1.5.7' }, {}, ['1.5.7']],
    [
      'mise above asdf',
      { 'a/mise.toml': 'tools.terraform = "1.5.7"', '.tool-versions': 'terraform 1.3.9' },
      {},
      ['1.5.7'],
    ],
    ['two tools', { '.terraform-version': '1.5.7', '.opentofu-version': '1.9.1' }, {}, ['1.5.7', '.opentofu-version']],
    [
      'a settled tool',
      { '.terraform-version': '1.5.7', '.opentofu-version': '1.9.1' },
      { tool: 'opentofu' },
      ['1.9.1'],
    ],
    ['min-required', { '.terraform-version': 'min-required' }, { constraints: [constraint('>= 1.3, < 2')] }, ['1.3.0']],
    ['latest above the default', { '.terraform-version': 'latest' }, { fallback }, ['latest']],
    ['an exact constraint', { '.terraform-version': 'latest' }, { constraints: [constraint('= 1.4.0')] }, ['1.4.0']],
    [
      'a constraint at odds',
      { '.terraform-version': '1.5.7' },
      { constraints: [constraint('1.4.0')] },
      ['1.5.7', 'a/main.tf'],
    ],
    ['the default above a range', {}, { constraints: [constraint('>= 0.15')], fallback }, ['1.0.0']],
    ['a range alone', {}, { constraints: [constraint('~> 1.3')] }, ['~> 1.3']],
    [
      'a named binary',
      { '.terraform-version': '1.5.7' },
      { explicit: [pinFrom('terraform-binary', 'terraform', '1.3.9', 'x', 1)] },
      ['1.3.9'],
    ],
  ])('%s', (_, files, more, expected) => {
    expect(choose(files, more)).toEqual(expected)
  })
})
