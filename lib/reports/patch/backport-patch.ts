import { UserError } from '@/lib/common/errors'
import { groupBy } from '@/lib/common/collections'
import type { Place } from '@/lib/fleet/model'
import { attributeOf, blocksOf, literalText } from '@/lib/hcl/ast'
import { parseConstraint } from '@/lib/terraform/constraint'
import type { FileTree } from '@/lib/terraform/file-tree'
import { parseFile } from '@/lib/terraform/module/files'
import { SourceFile, type Splice } from './source-file'

const SETTING = /\brequired_version"?\s*[=:]\s*"([^"\n]*)"/dg

/** The diff that sets `required_version` at each place in a checkout of a module repo. */
export function backportPatch(tree: FileTree, places: readonly Place[], constraint: string): string {
  if (!parseConstraint(constraint)) throw new UserError(`"${constraint}" is not a version constraint.`)
  return [...groupBy(places, ({ file }) => file)]
    .map(([path, inFile]) => {
      const content = tree.read(path)
      if (content.text === undefined) throw new UserError(`Cannot read ${path}: ${content.problem}.`)
      const file = new SourceFile(path, content)
      const lines = new Set(inFile.map(({ line }) => line))
      return file.diff(
        [...lines].map((line) => spliceAt(file, line, constraint)),
        '',
      )
    })
    .join('')
}

/** A comment on the line may look like the setting, so the parser says which match is the real one. */
function spliceAt(file: SourceFile, line: number, constraint: string): Splice {
  const offset = file.startOf(line)
  for (const match of file.text.slice(offset, file.startOf(line + 1)).matchAll(SETTING)) {
    const [start = 0, end = 0] = match.indices?.[1]?.map((index) => offset + index) ?? []
    const edited = file.text.slice(0, start) + constraint + file.text.slice(end)
    if (requiredVersionAt(file.path, edited, line) === constraint) return file.replace(start, end, constraint)
  }
  throw new UserError(
    `${file.path}:${line} does not set required_version as plain text. Check that the tag is checked out, or edit it by hand.`,
  )
}

function requiredVersionAt(path: string, text: string, line: number): string | null {
  const settings = blocksOf(parseFile(path, { text }).body, 'terraform').map(({ body }) =>
    attributeOf(body, 'required_version'),
  )
  return literalText(settings.find((setting) => setting?.line === line)?.value) ?? null
}
