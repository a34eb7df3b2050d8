import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { uniqueBy } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { readRefs, type Ref } from './refs'
import type { GitSnapshot } from './repository'
import { runGit } from './run'

const ORIGIN = 'refs/remotes/origin/'

/** Reads a repository on this machine in place, bare or not, with or without `.git` at the end of its name. */
export async function snapshotOfFolder(path: string): Promise<GitSnapshot> {
  const plain = path.replace(/(\.git)?\/*$/, '')
  const gitDirectory = [path, `${plain}.git`, plain]
    .map((folder) => (existsSync(join(folder, '.git')) ? join(folder, '.git') : folder))
    .find((folder) => existsSync(folder.endsWith('/.git') ? folder : join(folder, 'HEAD')))
  if (!gitDirectory) throw new UserError(`there is no git repository at ${path}`)
  const inRepo = `--git-dir=${gitDirectory}`
  const [refs, isShallow, settings] = await Promise.all([
    readRefs(gitDirectory, 'HEAD', [ORIGIN]),
    runGit([inRepo, 'rev-parse', '--is-shallow-repository']),
    // Its status is 1 when no key matches.
    runGit([
      inRepo,
      'config',
      '--local',
      '--get-regexp',
      '^(remote\\..*\\.(promisor|fetch|tagopt)|extensions\\.partialclone)$',
    ]).catch(() => ''),
  ])
  return {
    gitDirectory,
    refs: asOnRemote(refs),
    staleBecause: null,
    reportDamage: () => {},
    mayLackRefs: isShallow.trim() === 'true' ? 'a shallow clone' : narrowingIn(settings),
    isPartial: /\.promisor true$|^extensions\.partialclone/m.test(settings),
  }
}

/** Terraform would fetch from the remote, so its branches count, and not what someone has checked out here. */
function asOnRemote(refs: Ref[]): Ref[] {
  const fetched = refs
    .filter(({ name }) => name.startsWith(ORIGIN))
    .map((ref) => ({ ...ref, name: ref.name === `${ORIGIN}HEAD` ? 'HEAD' : ref.name.replace(ORIGIN, 'refs/heads/') }))
  return uniqueBy([...fetched, ...refs.filter(({ name }) => !name.startsWith(ORIGIN))], ({ name }) => name)
}

function narrowingIn(settings: string): string | undefined {
  const refspecs = settings.match(/^remote\.origin\.fetch .*/gm) ?? []
  if (refspecs.length > 0 && refspecs.every((line) => !line.includes('*'))) return 'a clone of a single branch'
  return /^remote\.origin\.tagopt --no-tags$/m.test(settings) ? 'a clone without tags' : undefined
}
