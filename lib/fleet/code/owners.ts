import ignore from 'ignore'
import { savingFault } from '@/lib/common/text'
import { childPath, type FileTree } from '@/lib/terraform/file-tree'
import type { FileProblem } from '../model'

const LOCATIONS = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS', '.gitlab/CODEOWNERS']

export interface Owners {
  of(directory: string, file: string): string[]
  problems: FileProblem[]
}

/** CODEOWNERS takes gitignore's patterns, and the last line that matches wins. */
export function readOwners(tree: FileTree): Owners {
  const path = LOCATIONS.find((candidate) => tree.kind(candidate) === 'file')
  if (!path) return { of: () => [], problems: [] }
  const { text = '', problem = savingFault(text) } = tree.read(path)
  if (problem) return { of: () => [], problems: [{ file: path, line: 1, message: problem }] }

  const lines = text.split(/\r?\n/)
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
  const of: Owners['of'] = (directory, file) => {
    const wanted = childPath(directory, file)
    return (
      rules.find(({ literalStart, matcher }) => wanted.startsWith(literalStart) && matcher.ignores(wanted))?.owners ??
      []
    )
  }
  return { of, problems: [] }
}
