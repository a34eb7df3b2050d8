import { homedir } from 'node:os'
import { describe, expect, test } from 'vitest'
import { UserError } from '@/lib/common/errors'
import { hasSources, resolveConfig } from '@/lib/config/config'
import { matchesAny } from '@/lib/config/globs'
import { parseConfigFile } from '@/lib/config/parse-file'
import { RepoSettings } from '@/lib/config/path-settings'
import { defaultPolicy } from '@/lib/config/policy'
import { fillTemplate } from '@/lib/config/template'

const load = (text, flags = {}) => resolveConfig(parseConfigFile('tfleet.yaml', text), '/file', flags, '/cwd')

describe('tfleet.yaml', () => {
  test.each(['', '# nothing\n', '---\n', 'repos:\n  # - live\nplan:\n'])('%j gives the defaults', (text) => {
    expect([hasSources(load(text)), load(text).policy]).toEqual([false, defaultPolicy()])
  })

  test('numbers keep their spelling', () => {
    const { policy, states, repos } = load(`
target: 1.10
states: [{ source: s3://b, expected_owner: 012345678901, concurrency: 8 }]
repos: [{ source: a, ref: 1e10, exclude: 2024, env: { N: 1.10, B: true }, vars: { n: 2, none: null } }, 2025]
attestations: [{ stacks: a, version: 1.5.7, date: 2027-01-31 }]
`)
    expect(policy).toMatchObject({ target: '1.10.5', attestations: [{ stacks: ['a'], date: '2027-01-31' }] })
    expect(states[0]).toMatchObject({ expected_owner: '012345678901', concurrency: 8 })
    expect(repos[0]).toMatchObject({
      ref: '1e10',
      exclude: ['2024'],
      env: { N: '1.10', B: 'true' },
      vars: { n: 2, none: null },
    })
    expect(repos[1].source).toBe('/file/2025')
  })

  test('anchors and CRLF work', () => {
    const { states } = load('states:\r\n  - &a { source: s3://a, region: r }\r\n  - <<: *a\r\n    source: s3://b\r\n')
    expect(states).toMatchObject([
      { bucket: 'a', region: 'r' },
      { bucket: 'b', region: 'r' },
    ])
  })

  test.each([
    ['\ntraget: 1.9', ':2: unknown key "traget". Did you mean "target"?'],
    [
      'repos:\n  - source: a\n    paths:\n      - match: a\n        varFiles: b',
      ':5: unknown key "varFiles" in repos[0].paths[0]. Did you mean "var_files"?',
    ],
    ['plan:\n  colour: red', ':2: unknown key "colour" in plan. The keys here are scope, holds'],
    ['server:\n  oidc:\n    isuer: a', 'Did you mean "issuer"?'],
    ['\nwaivers:\n  - rule: a\n    stacks: b', ':3: waivers[0].reason is missing'],
    ['\ntarget: newest', ':2: target: "newest" is not a version'],
    ['partners:\n  - name: a\n    version: 1.5\n    reads: s3://b/k', ':3: partners[0].version: give the patch too'],
    ['unknown_readers: bucket', ':1: unknown_readers[0]: expected s3://'],
    ['unknown_readers:\n  - s3://a\n  - ""', ':3: unknown_readers[1]: must not be empty'],
    ['scan_interval: 15', 'expected a duration such as 30m'],
    ['attestations: [{ stacks: a, version: 1.5.7, date: 01/02/2027 }]', 'expected a date such as 2027-01-31'],
    [
      'repos:\n  - source: a\n    var_files:\n      - a\n      - "{env}.tfvars"',
      ':5: repos[0].var_files[1]: {env} is not a placeholder',
    ],
    [
      'repos:\n  - source: a\n    backend:\n      key: ${path}/a',
      ':4: repos[0].backend.key: write a placeholder without a dollar sign',
    ],
    ['repos:\n  - source: a\n    backend:\n      key: {path}/a', /:4: .*in quotes/],
    ['repos:\n  - source: a\n    backend:\n      key: {path}', /:4: .*in quotes/],
    ['\nretired: **/old', /:2: .*in quotes/],
    ['repos: live', ':1: repos: expected a list. Put each entry'],
    ['target: 1.9\ntarget: 1.8', ':2: Map keys must be unique'],
    ['plan:\n\tscope: a', ':2: Tabs are not allowed'],
    ['target: 1.9\n---\ntarget: 1.8', ':2: the file must hold one YAML document'],
    ['# note\rtarget: 1.9\r', 'carriage return alone'],
    ['target:\u00a01.9\nrepos: []', 'no-break spaces'],
    ['```yaml\ntarget: 1.9\n```', 'remove the ``` lines'],
    ['- a', ':1: the file: expected object'],
    ['t\0a\0', 'UTF-16'],
  ])('explains %j', (text, message) => {
    expect(() => load(text)).toThrow(UserError)
    expect(() => load(text)).toThrow(message)
  })
})

describe('flags', () => {
  test('add to the file, each relative to its own folder', () => {
    const config = load('repos: [a, ~/b]\nmodules: { mirrors: { "https://h/": ./m/ } }', {
      repo: ['c/', 'git::git@h.test:org/d.git', '/file/a'],
      state: ['s3://one/prefix/', 'two=copy', 's3://three', 's3://three/'],
      mirror: ['https://h/org=https://other/org'],
      offline: true,
    })
    expect(config.repos.map(({ name, kind, source }) => `${name} ${kind} ${source}`)).toEqual([
      'a folder /file/a',
      `b folder ${homedir()}/b`,
      'c folder /cwd/c',
      'd git git@h.test:org/d.git',
    ])
    expect(config.states).toMatchObject([
      { bucket: 'one', prefix: 'prefix/', directory: null },
      { bucket: 'two', directory: '/cwd/copy' },
      { bucket: 'three' },
    ])
    expect(config.modules).toMatchObject({
      offline: true,
      mirrors: [{ replacement: 'https://other/org' }, { replacement: '/file/m/' }],
    })
  })

  test('repos with one last folder get longer names', () => {
    expect(load('', { repo: ['a/live', 'b/live'] }).repos.map(({ name }) => name)).toEqual(['a/live', 'b/live'])
  })

  test.each([
    [{ state: ['bucket'] }, '"bucket" is not a state source'],
    [{ state: ['s3://key:hunter2@bucket'] }, '"s3://bucket" is not a state source'],
    [{ state: ['b=x', 'b=y'] }, 'Two sources are called "s3://b"'],
    [{ repo: [''] }, 'cannot be empty'],
    [{ mirror: ['a'] }, 'PREFIX=REPLACEMENT'],
  ])('%j is refused', (flags, message) => {
    expect(() => load('', flags)).toThrow(message)
  })
})

test('later path settings win, and variable files add up', () => {
  const [repo] = load(`
repos:
  - source: a
    env: { A: 1, B: 1 }
    var_files: all.tfvars
    backend: { bucket: b, key: k }
    paths:
      - { match: prod, env: { B: 2 }, var_files: prod.tfvars, backend: { bucket: p }, version: 1.5.7 }
      - { match: dev, version: 1.9.8 }
`).repos
  expect(new RepoSettings(repo).of('prod/app')).toMatchObject({
    env: { A: '1', B: '2' },
    var_files: ['all.tfvars', 'prod.tfvars'],
    backend: { bucket: 'p', key: 'k' },
    version: '1.5.7',
  })
  expect(new RepoSettings(repo).of('other').version).toBeUndefined()
})

test('templates pick folders of the path', () => {
  expect(fillTemplate('{repo} {path} {path:2} {name} {1} {-2} {a,b}', 'r', 'x/y/z')).toBe('r x/y/z y/z z x y {a,b}')
})

test.each([
  ['prod', 'prod/a/b', true],
  ['prod', 'production', false],
  ['./prod/', 'prod', true],
  ['/prod', 'prod/a', true],
  ['*/vpc', 'a/b/vpc', false],
  ['**/vpc', '.hidden/b/vpc', true],
  ['{a,b}/*', 'b/c', true],
  ['live (old)', 'live (old)/a', true],
  ['!prod', 'dev', false],
  ['**', '.', true],
  ['s3://b/env:/*/k', 's3://b/env:/dev/k', true],
  ['s3://b/', 's3://b/a/k', true],
  ['s3://b', 's3://b2/k', false],
])('the glob %j on %j is %s', (glob, text, expected) => {
  expect(matchesAny([glob], text)).toBe(expected)
})
