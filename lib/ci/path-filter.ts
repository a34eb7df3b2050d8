import picomatch from 'picomatch'
import { unique } from '@/lib/common/collections'
import { childPath, parentPath, ROOT } from '@/lib/terraform/file-tree'

const MAX_GLOB_LENGTH = 1000
const TYPICAL_FILES = ['main.tf', 'terragrunt.hcl']

/** The globs of changed files that start a job. */
export interface PathFilter {
  /** Whether a change to the folder's code starts the job. */
  names(directory: string): boolean
  /** False if it names only other things, such as a file with the release to deploy, and so rules no folder out. */
  isAboutCode: boolean
  /** Every folder that it names lies at or below one of these. */
  bases: string[]
}

export function pathFilterOf(written: readonly string[], hasCodeBelow: (folder: string) => boolean): PathFilter {
  const globs = written
    .filter((glob) => /[^!./]/.test(glob) && glob.length < MAX_GLOB_LENGTH)
    .map((glob) => {
      // To GitHub, `**.tf` crosses folders.
      const pattern = glob
        .replace(/^!?(\.\/)?/, '')
        .replace(/\*\*(?=[^/])/, '**/*')
        .replace(/[\uE000\uE001]/g, '**')
      return { pattern, isExcluded: glob.startsWith('!'), matches: picomatch(pattern, { dot: true }) }
    })
  const included = globs.filter(({ isExcluded }) => !isExcluded).map(({ pattern }) => pattern)
  const startsJob = (path: string): boolean => globs.findLast(({ matches }) => matches(path))?.isExcluded === false
  return {
    names: (directory) => TYPICAL_FILES.some((name) => startsJob(childPath(directory, name))),
    isAboutCode: included.some(
      (pattern) => /\*|\.(tf|hcl)$/.test(pattern) && !pattern.startsWith('.github') && hasCodeBelow(baseOf(pattern)),
    ),
    bases: unique(included.map(baseOf)),
  }
}

function baseOf(pattern: string): string {
  const { base, isGlob } = picomatch.scan(pattern)
  return isGlob ? base || ROOT : parentPath(base)
}
