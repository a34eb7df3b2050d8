import { plural } from '@/lib/common/text'
import { type GateResult, outcomeOf, type Reach } from '@/lib/gate'
import { code, details, heading, leftOut, names, paragraph, table } from '../document/build'
import { printMarkdown } from '../document/markdown'
import type { Block } from '../document/model'
import { conditionsNotFound, type Extent, findingSections, notCheckedList, outcomeLine } from './sections'
import { HOW_REACHED } from './text'

/** GitHub refuses a comment of more than 65,536 characters. This leaves room for what a job adds. */
const MAX_BYTES = 60_000
const LIMITS = [Infinity, 200, 50, 20, 8, 3, 1]
const MAX_UNFOLDED = 10
const MAX_FILES = 3
const TITLES = { failed: 'failed', 'not-judged': 'not judged', passed: 'passed' }

/** The outcome as Markdown for a pull request. Its lists are shortened until it fits in a comment. */
export function gateComment(result: GateResult, { allowIncomplete = false } = {}): string {
  const outcome = outcomeOf(result)
  const opening = [
    heading(2, `tfleet: ${TITLES[outcome === 'not-judged' && allowIncomplete ? 'passed' : outcome]}`),
    paragraph(outcomeLine(result, allowIncomplete)),
  ]
  for (const entries of LIMITS) {
    const extent: Extent = { entries, headingLevel: 3, rest: 'the text format lists them' }
    const text = printMarkdown([
      ...opening,
      ...findingSections(result, extent),
      ...(result.reach ? reachBlocks(result.reach, extent) : []),
      ...details('Not checked', notCheckedList(result, extent)),
      ...conditionsNotFound(result),
    ])
    if (Buffer.byteLength(text) <= MAX_BYTES) return text
  }
  return printMarkdown([...opening, paragraph('The details are too long for a comment. The text format lists them.')])
}

function reachBlocks({ stacks }: Reach, { entries }: Extent): Block[] {
  if (stacks.length === 0) return []
  const title = `The change reaches ${plural(stacks.length, 'stack')}`
  const rows = stacks
    .slice(0, entries)
    .map(({ name, how, files }) => [[code(name)], [HOW_REACHED[how]], names(files, MAX_FILES)])
  const blocks = [
    ...table(['Stack', 'How', 'Files'], rows),
    ...leftOut(stacks.length, entries, 'too many for a comment'),
  ]
  return stacks.length > MAX_UNFOLDED ? details(title, blocks) : [heading(3, title), ...blocks]
}
