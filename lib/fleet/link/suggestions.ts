import { plural } from '@/lib/common/text'
import type { Problem } from '../model'
import { commentedEntry, indented } from '../suggest/entries'
import type { Scanned } from '../suggest/scanned'
import { suggestEntries } from '../suggest/suggest'

/** The indentation of a repo's keys in tfleet.yaml, as the docs and `tfleet init` write it. */
const REPO_INDENT = 4

/**
 * One suggestion for each repo, since a repo's entry can have only one `paths`. Nothing changes until a person adds the
 * lines.
 */
export function suggestSettings(scanned: Scanned): Problem[] {
  const byRepo = suggestEntries(scanned)
  return scanned.repos.flatMap(({ repo, hasPaths }): Problem[] => {
    const entries = byRepo.get(repo) ?? []
    if (entries.length === 0) return []
    const folders = new Set(entries.flatMap((entry) => entry.folders))
    const items = indented(entries.map(commentedEntry).join(''), 2)
    const place = hasPaths
      ? `at the end of \`paths\` in the entry of ${repo}`
      : `below the line \`- source: …\` of ${repo} under \`repos\``
    return [
      {
        kind: 'suggestion',
        subject: `${repo}: settings for ${plural(folders.size, 'folder')}`,
        message: 'The repo and the known states show what the code of these folders leaves open.',
        remedy: `If these lines are right, add them to tfleet.yaml, ${place}. \`tfleet init\` prints the whole file with them.`,
        stacks: scanned.stacks.filter(({ code }) => code?.repo === repo && folders.has(code.path)).map(({ id }) => id),
        evidence: null,
        snippet: indented(hasPaths ? items : `paths:\n${items}`, REPO_INDENT),
      },
    ]
  })
}
