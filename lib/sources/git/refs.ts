import * as z from 'zod'
import { linesOf, runGit } from './run'

export const refSchema = z.object({
  /** In full, such as `refs/tags/v1.0.0`, or `HEAD`. */
  name: z.string(),
  commit: z.string(),
  tree: z.string(),
  date: z.string().nullable(),
})

export type Ref = z.output<typeof refSchema>

const OBJECT_ID = /^[\da-f]{40,64}$/

/**
 * Every branch and tag that leads to a commit, in three processes however many there are.
 * @param head the ref that holds the default branch
 * @param more the prefixes of other refs to read
 */
export async function readRefs(gitDirectory: string, head: string, more: string[] = []): Promise<Ref[]> {
  const inRepo = `--git-dir=${gitDirectory}`
  const format = '--format=%(refname) %(objectname) %(creatordate:unix)'
  const listed = linesOf(await runGit([inRepo, 'for-each-ref', format, 'refs/heads', 'refs/tags', ...more]))
  const rows = [...listed, `HEAD ${head}`].map((line) => line.split(' '))
  const input = rows.map(([, object]) => `${object}^{commit}\n`).join('')
  const commits = linesOf(await runGit([inRepo, 'cat-file', '--buffer', '--batch-check=%(objectname)'], { input }))
  const trees = await treesOf(
    inRepo,
    commits.filter((commit) => OBJECT_ID.test(commit)),
  )
  return rows.flatMap(([name = '', , seconds], index) => {
    const commit = commits[index] ?? ''
    const tree = trees.get(commit)
    const date = seconds ? new Date(Number(seconds) * 1000).toJSON() : null
    return tree ? [{ name, commit, tree, date }] : []
  })
}

/** Read from the commits, since a partial clone may not have the trees themselves. */
async function treesOf(inRepo: string, commits: string[]): Promise<Map<string, string>> {
  const input = commits.map((commit) => `${commit}\n`).join('')
  const listed = input && (await runGit([inRepo, 'rev-list', '--no-walk', '--format=%H %T', '--stdin'], { input }))
  return new Map(linesOf(listed).map((line) => line.split(' ') as [string, string]))
}
