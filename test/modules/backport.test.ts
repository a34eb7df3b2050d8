import { execFileSync } from 'node:child_process'
import { existsSync, readdirSync } from 'node:fs'
import { devNull } from 'node:os'
import { dirname, join } from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { nextPatchName } from '@/lib/analysis/backport-name'
import { type Backport, backportCommands } from '@/lib/modules/backport'
import { isClean, tagJumpOf } from '@/lib/modules/tag-jump'
import { sortTags } from '@/lib/terraform/tags'
import { planFor } from '@/lib/upgrades/assess'
import { tagTable } from '@/lib/upgrades/binary/tag-table'
import { bundledCli } from '../support/cli'
import { scanConfig, scanFleet, writeFleet } from '../support/fleet'
import { git, makeRepo, TestRepo } from '../support/git'
import { requires } from '../support/readiness'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { adviceOf, bumpsOf, output, release, resource, scanUnit, subjectOf, together, unit, variable } from './support'

function cloneOf({ root }): TestRepo {
  const directory = temporaryDirectory()
  git(directory, ['clone', '--quiet', join(root, 'modules', 'svc.git'), '.'])
  return new TestRepo(directory)
}

let cli: string
beforeAll(async () => void (cli = await bundledCli()))

/** Pastes the lines into a shell, which goes on after a failure as an interactive one does. */
function carryOut(clone: TestRepo, ...backports: Backport[]): void {
  const lines = [`tfleet() { '${process.execPath}' '${cli}' "$@"; }`, ...backports.flatMap(backportCommands)]
  const people = ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'tfleet tests'],
    [`GIT_${role}_EMAIL`, 'tests@example.com'],
  ])
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    ...Object.fromEntries(people),
  }
  execFileSync('sh', { cwd: clone.directory, env, input: lines.join('\n'), stdio: 'pipe' })
}

const rescan = async ({ root }) => (await scanConfig(join(root, 'tfleet.yaml'))).assess('1.9.8')

it.each([
  ['v1.2.0', [], 'v1.2.1'],
  ['vpc/1.2.9', [], 'vpc/1.2.10'],
  ['v1.2', [], 'v1.2.1'],
  ['v3', [], 'v3.0.1'],
  ['v1.2.0+build.5', [], 'v1.2.1'],
  ['v1.2.0.7', [], 'v1.2.0.8'],
  ['v1.2.0', ['v1.2.1'], 'v1.2.1-backport.1'],
  ['v1.2.0', ['1.2.1'], 'v1.2.1-backport.1'],
  ['v2.0.0-rc.1', ['v2.0.0-rc.2', 'v2.0.0'], 'v2.0.0-rc.1.backport.1'],
])('the backport of %s beside %j is %s, and sorts straight after it', (tag, others, expected) => {
  expect(nextPatchName(tag, new Set([tag, ...others]))).toBe(expected)
  const sorted = sortTags([...others, expected, tag].map((name) => ({ name })))
  expect(sorted.slice(0, 2)).toEqual([{ name: tag }, { name: expected }])
})

describe('a backport', () => {
  const BREAKING = release('>= 1.3', variable('new'))

  it('admits today’s version, every stop and the target, and its diff applies', async () => {
    const tags = { 'v1.0.0': release('= 0.12.17', resource('a')), 'v2.0.0': BREAKING }
    const scanned = await scanUnit(tags, { version: '0.12.17', has: ['a'] })
    const assessment = scanned.assess('1.9.8')
    const [backport] = planFor(assessment).releases
    expect(backport).toMatchObject({ from: 'v1.0.0', tag: 'v1.0.1', constraint: '>= 0.12.17' })
    expect(bumpsOf(assessment)).toMatchObject([{ step: '0.13.7', to: 'v1.0.1', awaitsRelease: true }])

    const clone = cloneOf(scanned)
    clone.git('switch', '--detach', 'v1.0.0')
    git(clone.directory, ['apply', '--unidiff-zero'], `${backport.diff}\n`)
    expect(clone.git('diff')).toContain('+  required_version = ">= 0.12.17"')
  })

  it('reaches local modules, JSON, one-line blocks and CRLF, and keeps a lower floor', async () => {
    const old = {
      'main.tf': 'terraform { required_version = ">= 1.0, < 1.4" }\nmodule "a" { source = "./a" }\n',
      'more.tf': `# ${requires('= 9').replaceAll('\n', ' ')}\n${requires('< 1.5')}`.replaceAll('\n', '\r\n'),
      'fine.tf': requires('>= 0.15'),
      'a/main.tf.json': JSON.stringify({ terraform: { required_version: '< 1.6' } }, null, 2),
    }
    const scanned = await scanUnit({ 'v1.0.0': old })
    const clone = cloneOf(scanned)
    const [backport] = planFor(scanned.assess('1.9.8')).releases
    carryOut(clone, backport)
    expect(backport.constraint).toBe('>= 1.0.0')
    expect(clone.git('diff', '--numstat', 'v1.0.0', 'v1.0.1')).toBe(
      '1\t1\ta/main.tf.json\n1\t1\tmain.tf\n1\t1\tmore.tf',
    )
    expect(adviceOf(await rescan(scanned)).nearest).toBe('v1.0.1')
  })

  it('changes the setting, and not a comment on its line that holds an older one', async () => {
    const text = (constraint) =>
      `terraform {\n  /* required_version = "= 0.11" */ required_version = "${constraint}" # required_version = "0.10"\n}\n`
    const scanned = await scanUnit({ 'v1.0.0': { 'main.tf': text('>= 1.0, < 1.4') } })
    const clone = cloneOf(scanned)
    carryOut(clone, planFor(scanned.assess('1.9.8')).releases[0])
    expect(clone.git('show', 'v1.0.1:main.tf')).toBe(text('>= 1.0.0').trim())
  })

  it('serves earlier tags with the same code, but not one that asks for another provider version', async () => {
    const provider = (version) =>
      `terraform {\n  required_providers {\n    null = { source = "hashicorp/null", version = "${version}" }\n  }\n}\n`
    const tags = {
      'v1.0.0': release('< 1.4', provider('~> 2.0')),
      'v1.1.0': release('< 1.4', provider('~> 3.0')),
      'v1.2.0': release('< 1.4', `# A comment\n${provider('~> 3.0')}`),
    }
    const units = Object.keys(tags).map((ref, index) => unit(`app${index}`, { ref }))
    const assessment = (await scanFleet(together(...units, { modules: { svc: tags } }))).assess('1.9.8')
    expect(tagTable(assessment).map(({ ref, backport }) => [ref, backport.tag])).toEqual([
      ['v1.0.0', 'v1.0.1'],
      ['v1.1.0', 'v1.2.1'],
      ['v1.2.0', 'v1.2.1'],
    ])
    expect(planFor(assessment).releases).toHaveLength(2)
  })

  it('of a pre-release becomes the nearest tag for that pre-release alone', async () => {
    const tags = { 'v0.9.0': release('< 1.4', output('a')), 'v1.0.0-rc.1': release('< 1.4'), 'v1.0.0': BREAKING }
    const units = [unit('app', { ref: 'v1.0.0-rc.1' }), unit('older', { ref: 'v0.9.0' })]
    const scanned = await scanFleet(together(...units, { modules: { svc: tags } }))
    const backport = planFor(scanned.assess('1.9.8')).releases.find(({ from }) => from === 'v1.0.0-rc.1')
    carryOut(cloneOf(scanned), backport)
    const after = await rescan(scanned)
    expect([adviceOf(after).nearest, adviceOf(after, 'older').nearest]).toEqual(['v1.0.0-rc.1.backport.1', 'v1.0.0'])
  })

  it('is not proposed again once it exists, even where a count is not known', async () => {
    const tags = { 'v1.0.0': release('< 1.4', resource('a', 'count = data.x.y.n')) }
    const scanned = await scanUnit(tags, { has: ['a[0]'] })
    carryOut(cloneOf(scanned), planFor(scanned.assess('1.9.8')).releases[0])
    const after = await rescan(scanned)
    expect(planFor(after).releases).toEqual([])
    expect(tagTable(after)).toMatchObject([{ advice: 'change-refs', backport: null, nearest: { tags: ['v1.0.1'] } }])
    expect(bumpsOf(after)).toMatchObject([{ to: 'v1.0.1', awaitsRelease: false, warnings: [] }])
  })

  it('releases nothing from a clone with uncommitted work, or when a line cannot be rewritten', async () => {
    const attempt = async (versions, dirt) => {
      const scanned = await scanUnit({
        'v1.0.0': { 'main.tf': requires('< 1.5'), 'versions.tf': versions, 'README.md': '' },
      })
      const clone = cloneOf(scanned)
      clone.git('switch', '--detach', 'v1.0.0')
      writeFiles(clone.directory, dirt)
      expect(() => carryOut(clone, planFor(scanned.assess('1.9.8')).releases[0])).toThrow()
      return clone.git('tag')
    }
    expect(await attempt(requires('< 1.4'), { 'README.md': 'unfinished' })).toBe('v1.0.0')
    expect(await attempt('terraform {\n  required_version = (\n"< 1.4")\n}\n', {})).toBe('v1.0.0')
  })

  it('keeps odd tag and path names as text', async () => {
    const series = 'a\'b"$(touch${IFS}tag-ran);`id`&!#/'
    const subdir = "-x y'$(touch path-ran);`id`|>z"
    const spec = unit('app', { ref: `${series}v1.0.0`, subdir })
    const config = writeFleet(spec)
    const repo = makeRepo({}, join(dirname(config), 'modules', 'svc.git'))
    repo.release(`${series}v1.0.0`, { [`${subdir}/it's $HOME.tf`]: requires('< 1.4') })
    const scanned = await scanConfig(config)
    const clone = cloneOf(scanned)
    carryOut(clone, planFor(scanned.assess('1.9.8')).releases[0])

    expect(readdirSync(clone.directory).sort()).toEqual([subdir, '.git'])
    expect(existsSync(join(repo.directory, 'tag-ran'))).toBe(false)
    expect(adviceOf(await rescan(scanned)).nearest).toBe(`${series}v1.0.1`)
  })
})

it('unblocks a fleet of 500 units on 70 tags, none of which has a breaking change afterwards', async () => {
  const MODULES = ['vpc', 'dns', 'db', 'app']
  const tagAt = (index) => `v0.${Math.floor(index / 3)}.${index % 3}`
  // Every tenth tag renames a variable and a resource, so each old tag is some breaking changes from a new one.
  const filesAt = (index, constraint) => {
    const era = Math.floor(index / 10)
    const main = `# ${tagAt(index)}\n${variable(`size${era}`)}${resource(`r${era}`, `count = var.size${era}`)}`
    return Object.fromEntries(
      MODULES.flatMap((name) =>
        Object.entries(release(constraint, main)).map(([file, text]) => [`${name}/${file}`, text]),
      ),
    )
  }
  const tags = Object.fromEntries(Array.from({ length: 70 }, (_, index) => [tagAt(index), filesAt(index, '= 0.12.17')]))
  const units = Array.from({ length: 500 }, (_, number) => {
    const [index, era] = [number % 70, Math.floor((number % 70) / 10)]
    const has = [`r${era}[0]`, `r${era}[1]`]
    return unit(`unit${number}`, {
      version: '0.12.17',
      ref: tagAt(index),
      subdir: MODULES[number % 4],
      inputs: `size${era} = 2`,
      has,
    })
  })
  const scanned = await scanFleet(
    together(...units, { modules: { svc: { ...tags, 'v1.0.0': filesAt(70, '>= 0.12.17') } } }),
  )

  const before = scanned.assess('1.9.8')
  const table = tagTable(before)
  expect(table.map(({ stacksUnblocked }) => stacksUnblocked)).toEqual([...Array(10).fill(8), ...Array(60).fill(7)])
  for (const { advice, stacks, nearest } of table) {
    const count = stacks.length
    expect(advice).toBe('backport')
    expect(nearest).toMatchObject({
      tags: ['v1.0.0'],
      stacksBroken: count,
      breakingChanges: 2 * count,
      objectsLost: 2 * count,
    })
  }

  const { releases } = planFor(before)
  // The ten tags of one era differ in a comment only.
  expect(releases).toHaveLength(7)
  carryOut(cloneOf(scanned), ...releases)

  const after = await rescan(scanned)
  const proposed = new Map(table.map(({ ref, backport }) => [ref, backport.tag]))
  expect(after.stacks).toHaveLength(500)
  for (const { facts } of after.stacks) {
    const { view, code, use } = subjectOf(after, facts.name)
    const { nearest } = view.modules.adviceFor(code, use, after.target.binary)
    expect(nearest.name).toBe(proposed.get(use.link.tag))
    expect(isClean(tagJumpOf(view, facts, use, nearest, after.target.binary))).toBe(true)
  }
  expect(planFor(after).releases).toEqual([])
})
