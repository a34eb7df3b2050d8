import { join } from 'node:path'
import { UserError } from '@/lib/common/errors'
import type { FileTree } from '@/lib/terraform/file-tree'
import { nameOf } from '../file-names'
import { ObjectTree } from '../object-tree'
import { GitObjects } from './objects'
import { linesOf, runGit, runGitForBytes } from './run'

/** The id of the tree with no entries, by the length of the repository's ids. Git knows both without storing them. */
const EMPTY_TREES: Record<number, string> = {
  40: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  64: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
}
const LINK_MODE = '120000'

/** What git can tell of a folder without comparing contents. Paths start from that folder. */
export interface Differences {
  /** Tracked files that may differ from the commit, and files that git neither tracks nor ignores. */
  candidates: string[]
  /** The symbolic links of the commit. */
  links: string[]
}

/** A commit of the repository that a working tree belongs to. */
export class BaseRevision {
  private readonly objects: GitObjects

  private constructor(
    readonly top: string,
    readonly ref: string,
    readonly commit: string,
  ) {
    this.objects = new GitObjects(join(top, '.git'), () => {
      throw new UserError(
        `The clone at ${top} lacks files of ${ref}. Check it out with no filter such as blob:none, or fetch that commit again.`,
      )
    })
  }

  /** @param top the top level of a working tree */
  static async open(top: string, ref: string): Promise<BaseRevision> {
    const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]
    const commit = (await gitIn(top, args).catch(() => '')).trim()
    if (/^[\da-f]{40,64}$/.test(commit)) return new BaseRevision(top, ref, commit)
    const isShallow = (await gitIn(top, ['rev-parse', '--is-shallow-repository'])).trim() === 'true'
    throw new UserError(
      isShallow
        ? `--base ${ref} is not in the clone at ${top}, which is shallow. Fetch the history: set \`fetch-depth: 0\` on actions/checkout, or \`GIT_DEPTH: 0\` in GitLab, or run \`git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'\`.`
        : `--base ${ref} names no commit in ${top}. Check its spelling, or run \`git fetch\`. A branch that is only on the remote is origin/NAME.`,
    )
  }

  /** @param prefix a folder's path below the top level, or '' */
  async tree(prefix: string): Promise<FileTree> {
    const found = await gitIn(this.top, ['rev-parse', '--verify', '--quiet', `${this.commit}:${prefix}`]).catch(
      () => '',
    )
    return new ObjectTree(this.objects, this.objects.root(found.trim() || (EMPTY_TREES[this.commit.length] ?? '')))
  }

  async differences(prefix: string): Promise<Differences> {
    const list = async (...args: string[]): Promise<string[]> =>
      pathsIn(await runGitForBytes([...locationOf(this.top), '-C', join(this.top, prefix), ...args]))
    const [tracked, untracked, entries] = await Promise.all([
      withoutFilters(this.top).then((settings) =>
        list(
          ...settings,
          'diff-index',
          '--name-only',
          '--relative',
          '--ignore-submodules=dirty',
          '-z',
          this.commit,
          '--',
        ),
      ),
      list('ls-files', '--others', '--exclude-standard', '-z'),
      list('ls-tree', '-r', '-z', this.commit),
    ])
    return {
      // Another repository inside this one is listed as its folder, with a slash.
      candidates: [...tracked, ...untracked.map((path) => path.replace(/\/$/, ''))],
      links: entries.flatMap((entry) => (entry.startsWith(LINK_MODE) ? entry.slice(entry.indexOf('\t') + 1) : [])),
    }
  }
}

function locationOf(top: string): string[] {
  return [`--git-dir=${join(top, '.git')}`, `--work-tree=${top}`]
}

function gitIn(top: string, args: string[]): Promise<string> {
  return runGit([...locationOf(top), ...args])
}

/** Git compares a file that changed a moment ago through its clean filter, which is a program that the repo names. */
async function withoutFilters(top: string): Promise<string[]> {
  const names = await gitIn(top, ['config', '--name-only', '--get-regexp', '^filter\\.']).catch(() => '')
  return linesOf(names).flatMap((name) => ['-c', `${name}=`])
}

/** Names are spelled as a folder's listing spells them, also where they are not UTF-8. */
function pathsIn(output: Buffer): string[] {
  const spelled = (name: string): string => nameOf(Buffer.from(name, 'latin1'))
  return output
    .toString('latin1')
    .split('\0')
    .filter(Boolean)
    .map((path) => (/[\x80-\xff]/.test(path) ? path.replace(/[^/]+/g, spelled) : path))
}
