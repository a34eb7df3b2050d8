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
 * Every branch and tag that leads to a commit, in two processes however many there are.
 * @param head the ref that holds the default branch
 */
export async function readRefs(gitDirectory: string, head: string): Promise<Ref[]> {
  const inRepo = `--git-dir=${gitDirectory}`
  const format = '--format=%(refname) %(objectname) %(creatordate:unix)'
  const listed = linesOf(await runGit([inRepo, 'for-each-ref', format, 'refs/heads', 'refs/tags']))
  const rows = [...listed, `HEAD ${head}`].map((line) => line.split(' '))
  const input = rows.map(([, object]) => `${object}^{commit}\n${object}^{tree}\n`).join('')
  const peeled = linesOf(await runGit([inRepo, 'cat-file', '--buffer', '--batch-check=%(objectname)'], { input }))
  return rows.flatMap(([name = '', , seconds], index) => {
    const [commit = '', tree = ''] = peeled.slice(index * 2, index * 2 + 2)
    const date = seconds ? new Date(Number(seconds) * 1000).toJSON() : null
    return OBJECT_ID.test(commit) && OBJECT_ID.test(tree) ? [{ name, commit, tree, date }] : []
  })
}
