import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { devNull } from 'node:os'
import { dirname, join } from 'node:path'
import { digest } from '@/lib/common/digest'
import { type Files, MODULE_HOST, type SampleRelease } from './files'
import { LOAD_BALANCER_RELEASES } from './load-balancer'
import { monorepoFleet, monorepoReleases } from './monorepo-fleet'
import { DORMANT_KEY, PLATFORM_BUCKET, platformFleet } from './platform-fleet'
import { SERVICES_BUCKET, servicesFleet, STORAGE_RELEASES } from './services-fleet'

const DAY = 86_400_000

const CONFIG = `target: 1.9.8
repos:
  - core
  - platform
  - services
states:
  - example-core-state=buckets/example-core-state
  - ${PLATFORM_BUCKET}=buckets/${PLATFORM_BUCKET}
  - ${SERVICES_BUCKET}=buckets/${SERVICES_BUCKET}
modules:
  offline: true
  mirrors:
    ${MODULE_HOST}: modules/
partners:
  - name: Payments provider
    version: 1.5.6
    reads: s3://${PLATFORM_BUCKET}/prod/network.tfstate
`

/** Writes the sample fleet as real git repos and state files, unless it is there, and returns its tfleet.yaml. */
export function writeSample(parent: string): string {
  const live = { core: monorepoFleet(), platform: platformFleet(), services: servicesFleet() }
  const modules = {
    'modules.git': monorepoReleases(),
    'load-balancer.git': LOAD_BALANCER_RELEASES,
    'storage.git': STORAGE_RELEASES,
  }
  const directory = join(parent, `fleet-${digest(JSON.stringify([CONFIG, live, modules])).slice(0, 8)}`)
  if (existsSync(directory)) return join(directory, 'tfleet.yaml')

  mkdirSync(parent, { recursive: true, mode: 0o700 })
  const draft = mkdtempSync(join(parent, 'draft-'))
  for (const [name, { files, states }] of Object.entries(live)) {
    writeRepo(join(draft, name), [{ tag: '', files }])
    writeFiles(join(draft, 'buckets'), states)
  }
  for (const [name, releases] of Object.entries(modules)) writeRepo(join(draft, 'modules', name), releases)
  const longAgo = new Date(Date.now() - 700 * DAY)
  utimesSync(join(draft, 'buckets', PLATFORM_BUCKET, DORMANT_KEY), longAgo, longAgo)
  writeFileSync(join(draft, 'tfleet.yaml'), CONFIG)
  // Another process may have been quicker, with the same content.
  if (existsSync(directory)) rmSync(draft, { recursive: true })
  else renameSync(draft, directory)
  return join(directory, 'tfleet.yaml')
}

function writeFiles(root: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
}

function writeRepo(directory: string, releases: SampleRelease[]): void {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))
  const env = {
    ...Object.fromEntries(inherited),
    NODE_ENV: process.env.NODE_ENV,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
  }
  const git = (...args: string[]): void =>
    void execFileSync('git', ['-c', 'user.name=tfleet sample', '-c', 'user.email=sample@example.com', ...args], {
      cwd: directory,
      env,
      stdio: 'pipe',
    })
  mkdirSync(directory, { recursive: true })
  git('init', '--quiet', '--initial-branch=main')
  for (const { tag, files } of releases) {
    writeFiles(directory, files)
    git('add', '--all')
    git('commit', '--quiet', '--message', tag ? `Release ${tag}` : 'Add the stacks')
    if (tag) git('tag', tag)
  }
}
