import { execFileSync } from 'node:child_process'
import { chmodSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { afterEach, beforeEach, expect, it, vi } from 'vitest'
import { GitCache } from '@/lib/sources/git/cache'
import { MODULES, scanFleet, stackNamed } from '../support/fleet'
import { git, makeRepo, type TestRepo } from '../support/git'
import { backendOf, requires } from '../support/readiness'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { catalogueOf, settle, textOf } from './catalogues'
import { useEnvironment } from './settings'

let remote: TestRepo
beforeEach(() => {
  useEnvironment()
  remote = makeRepo({ 'main.tf': '# one' })
  remote.tag('v1.0.0')
  remote.git('config', 'uploadpack.allowFilter', 'true')
  remote.git('checkout', '-b', 'feature')
  remote.commit({ 'main.tf': '# feature' })
  remote.git('checkout', 'main')
  remote.release('v2.0.0', { 'main.tf': requires('1.5.7') })
})
afterEach(() => vi.unstubAllEnvs())

function cloneWith(...options: string[]): string {
  const directory = join(temporaryDirectory(), 'vpc')
  git(remote.directory, ['clone', ...options, remote.url, directory])
  return directory
}

const read = async (clone: string, ref?: string) =>
  textOf(
    await settle(
      catalogueOf({ mirrors: { [`${MODULES}/vpc.git`]: clone } }),
      `git::${MODULES}/vpc.git${ref ? `?ref=${ref}` : ''}`,
    ),
  )

async function findingsAt(clone: string, ref: string) {
  const files = {
    'app/main.tf': `${backendOf('app')}module "a" {\n  source = "git::${MODULES}/vpc.git?ref=${ref}"\n}\n`,
  }
  const scanned = await scanFleet({
    files,
    config: `modules: { offline: true, mirrors: { "${MODULES}/vpc.git": ${clone} } }`,
  })
  const { findings } = stackNamed(scanned.assess('1.9.8'), 'app')
  return findings.map(({ rule, message, remedy }) => `${rule}: ${message} ${remedy}`).join('\n')
}

it('reads the remote’s branches in an ordinary clone, whatever is checked out there', async () => {
  const clone = cloneWith()
  git(clone, ['checkout', '-b', 'own', 'v1.0.0'])
  remote.commit({ 'main.tf': '# later' })
  git(clone, ['fetch'])
  const refs = ['feature', 'origin/feature', 'main', undefined, 'own', 'gone']
  expect(await Promise.all(refs.map((ref) => read(clone, ref)))).toEqual([
    ...['# feature', '# feature', '# later', '# later', '# one'],
    expect.stringContaining('has no tag, branch or commit "gone"'),
  ])
})

it.each([
  ['--depth=1', 'v1.0.0', 'a shallow clone'],
  ['--single-branch', 'feature', 'a clone of a single branch'],
  ['--no-tags', 'v1.0.0', 'a clone without tags'],
  ['--filter=blob:none', 'v1.0.0', 'a partial clone'],
  ['--filter=tree:0', 'v1.0.0', 'a partial clone'],
])('does not take what a clone with %s lacks for missing, and reads what it has', async (option, ref, kind) => {
  const clone = cloneWith(option)
  const findings = await findingsAt(clone, ref)
  expect(findings).toMatch(new RegExp(`unread-module: .*is ${kind}.*git clone --mirror`))
  expect(findings).not.toMatch(/missing-ref|damaged/)
  expect(await read(clone, 'main')).toBe(requires('1.5.7'))
})

it('does not say that no later tag exists when the clone is shallow', async () => {
  expect(await findingsAt(cloneWith('--depth=1'), 'v2.0.0')).toContain('there may be more tags')
  expect(await findingsAt(cloneWith(), 'v2.0.0')).not.toContain('there may be more tags')
})

it('says that fetching needs git 2.29', async () => {
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim()
  const script = `#!/bin/sh\ncase "$*" in *\\ version) echo "git version 2.25.1";; *) exec ${real} "$@";; esac\n`
  const folder = writeFiles(temporaryDirectory(), { git: script })
  chmodSync(join(folder, 'git'), 0o755)
  vi.stubEnv('PATH', folder + delimiter + process.env.PATH)
  await expect(new GitCache(temporaryDirectory()).fetch(remote.url)).rejects.toThrow(
    'fetching needs git 2.29 or later, and this is git 2.25.1',
  )
})
