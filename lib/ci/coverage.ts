import picomatch from 'picomatch'
import { append, cached, uniqueBy } from '@/lib/common/collections'
import { ancestry, childPath, type FileTree, ROOT } from '@/lib/terraform/file-tree'
import type { Deployment } from './job/job'
import { NOT_KNOWN } from './text'

const CODE_FILE = /\.(tf|tofu)(\.json)?$|^terragrunt\.hcl/

/** Finds the commands that may run in a folder. Thousands of folders ask, so known paths are looked up and not searched. */
export class Coverage {
  private readonly inFolder = new Map<string, Deployment[]>()
  private readonly belowFolder = new Map<string, Deployment[]>()
  private readonly partlyKnown: Deployment[] = []
  private readonly filters = new Map<readonly string[], (directory: string) => boolean>()

  constructor(
    private readonly tree: FileTree,
    deployments: readonly Deployment[],
  ) {
    for (const deployment of uniqueBy(deployments, (each) => JSON.stringify(each))) {
      const { directory, isRecursive } = deployment
      if (NOT_KNOWN.test(directory) && /[^/\uE000\uE001]/.test(directory)) this.partlyKnown.push(deployment)
      // The job may have checked the repo out elsewhere, or copied its files.
      else if (tree.kind(directory) !== 'directory') append(this.belowFolder, ROOT, deployment)
      else append(isRecursive || !this.hasCode(directory) ? this.belowFolder : this.inFolder, directory, deployment)
    }
  }

  /** The closest ties count: by the folder itself, by a parent or a path filter, and last by nothing. */
  deploymentsIn(directory: string): Deployment[] {
    const own = [
      ...(this.inFolder.get(directory) ?? []),
      ...this.partlyKnown.filter((each) => fits(each, directory) && this.passesFilter(each, directory)),
    ]
    const above = ancestry(directory).flatMap((folder) => this.belowFolder.get(folder) ?? [])
    const possible = above.filter((each) => this.passesFilter(each, directory))
    const isTied = (each: Deployment): boolean =>
      ancestry(directory).slice(0, -1).includes(each.directory) || this.filterOf(each.pathFilter)(directory)
    const tied = [...own, ...possible.filter(isTied)]
    const applies = (each: Deployment): boolean => each.purpose === 'apply'
    const isSure = (each: Deployment): boolean => each.purpose !== 'script'
    // A job that only plans it does not hide the one that applies it.
    if (tied.some(isSure)) return [...tied.filter(isSure), ...(tied.some(applies) ? [] : possible.filter(applies))]
    return [possible.filter(isSure), tied, possible].find((found) => found.length > 0) ?? []
  }

  /** Whether a job plans or applies in this very folder. */
  isNamed(directory: string): boolean {
    return this.inFolder.get(directory)?.some(({ purpose }) => purpose !== 'script') ?? false
  }

  private hasCode(directory: string): boolean {
    return this.tree.files(directory).some((name) => CODE_FILE.test(name))
  }

  /** A filter that names only other things, such as a file with the release to deploy, rules no folder out. */
  private passesFilter({ pathFilter }: Deployment, directory: string): boolean {
    return (
      this.filterOf(pathFilter)(directory) ||
      !pathFilter.some((glob) => /\*|\.(tf|hcl)$/.test(glob) && !glob.startsWith('.github'))
    )
  }

  private filterOf(globs: readonly string[]): (directory: string) => boolean {
    return cached(this.filters, globs, () => {
      const matchers = globs
        .filter((glob) => /[^!]/.test(glob) && glob.length < 1000)
        .map((glob) => ({
          isExcluded: glob.startsWith('!'),
          // To GitHub, `**.tf` crosses folders.
          matches: picomatch(
            glob
              .replace(/^!?(\.\/)?/, '')
              .replace(/\*\*(?=[^/])/, '**/*')
              .replace(/[\uE000\uE001]/g, '**'),
            { dot: true },
          ),
        }))
      return (directory) =>
        matchers.length > 0 &&
        ['main.tf', 'terragrunt.hcl'].some(
          (name) => matchers.findLast(({ matches }) => matches(childPath(directory, name)))?.isExcluded === false,
        )
    })
  }
}

/** Whether a path with unknown pieces can be this folder, or with `isRecursive` one above it. */
function fits({ directory: pattern, isRecursive }: Deployment, directory: string): boolean {
  const [first = '', ...pieces] = pattern.split(NOT_KNOWN)
  const last = pieces.pop() ?? ''
  return (isRecursive ? ancestry(directory) : [directory]).some((path) => {
    let offset = path.startsWith(first) ? first.length : -1
    for (const piece of pieces)
      offset = offset >= 0 && path.includes(piece, offset) ? path.indexOf(piece, offset) + piece.length : -1
    return offset >= 0 && path.slice(offset).endsWith(last)
  })
}
