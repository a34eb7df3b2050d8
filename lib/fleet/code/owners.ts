import ignore from 'ignore'
import { childPath, type FileTree } from '@/lib/terraform/file-tree'

const LOCATIONS = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS']

export type OwnerLookup = (directory: string, file: string) => string[]

/** CODEOWNERS takes gitignore's patterns, and the last line that matches wins. */
export function readOwners(tree: FileTree): OwnerLookup {
  const path = LOCATIONS.find((candidate) => tree.kind(candidate) === 'file')
  const lines = path ? (tree.read(path).text ?? '').split(/\r?\n/) : []
  const rules = lines.toReversed().flatMap((line) => {
    const [pattern, ...owners] = line
      .replace(/(^|\s)#.*/, '')
      .trim()
      .split(/(?<!\\)\s+/)
    // A line in brackets heads one of GitLab's sections.
    if (!pattern || /^(\^?\[|!)/.test(pattern)) return []
    const literalStart = /^\/([^*?[\\]*)/.exec(pattern)?.[1] ?? ''
    return [{ literalStart, owners, matcher: ignore({ ignorecase: false, allowRelativePaths: true }).add(pattern) }]
  })
  return (directory, file) => {
    const wanted = childPath(directory, file)
    return (
      rules.find(({ literalStart, matcher }) => wanted.startsWith(literalStart) && matcher.ignores(wanted))?.owners ??
      []
    )
  }
}
