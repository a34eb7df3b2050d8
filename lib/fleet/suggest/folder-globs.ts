import { groupBy, required, unique } from '@/lib/common/collections'
import { ancestry, ROOT } from '@/lib/terraform/file-tree'
import type { FolderSelection } from './types'

export function escapeGlob(path: string): string {
  return path.replace(/[\\*?[\]{}]/g, '\\$&')
}

/**
 * Few globs that take in the wanted folders and none of the others. A glob matches everything below what it names, so
 * stacks that lie inside each other need `except`, and at times several entries.
 */
export function selectFolders(wanted: string[], all: Iterable<string>): FolderSelection[] {
  const isWanted = new Set(wanted)
  const others = [...all].filter((folder) => !isWanted.has(folder))
  const under = (folders: string[], tops: string[]): string[] => {
    const isTop = new Set(tops)
    return folders.filter((folder) => ancestry(folder).some((above) => isTop.has(above)))
  }
  const withExceptions = (match: string[]): FolderSelection & { rest: string[] } => {
    const except = cover(under(others, match), wanted)
    return { match, except, rest: under(wanted, except) }
  }
  const size = ({ match, except }: FolderSelection): number => match.length + except.length
  const listed = withExceptions(cover(wanted, others))
  const top = ancestry(required(wanted[0])).find((folder) => under(wanted, [folder]).length === wanted.length)
  const whole = withExceptions([top ?? ROOT])
  const { match, except, rest } = whole.rest.length === 0 && size(whole) < size(listed) ? whole : listed
  const globs = (folders: string[]): string[] => folders.map((folder) => (folder === ROOT ? '**' : escapeGlob(folder)))
  const own = { match: globs(match), except: globs(except) }
  return rest.length === 0 ? [own] : [own, ...selectFolders(rest, [...others, ...wanted])]
}

/** The folders, with several replaced by a parent that holds none of those to avoid. None lies inside another. */
function cover(folders: string[], avoided: string[]): string[] {
  const aboveAvoided = new Set(avoided.flatMap(ancestry))
  const widest = (folder: string): string => ancestry(folder).findLast((above) => !aboveAvoided.has(above)) ?? folder
  const tops = [...groupBy(unique(folders), widest)].flatMap(([top, below]) => (below.length === 1 ? below : top))
  const isTop = new Set(tops)
  return tops.filter(
    (top) =>
      !ancestry(top)
        .slice(1)
        .some((above) => isTop.has(above)),
  )
}
