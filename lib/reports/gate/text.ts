import { groupBy } from '@/lib/common/collections'
import type { GateResult, Reach, ReachedStack } from '@/lib/gate'
import { heading, item, list, names, paragraph, titled } from '../document/build'
import type { Block } from '../document/model'
import { printTerminal } from '../document/terminal'
import { conditionsNotFound, type Extent, findingSections, notCheckedList, outcomeLine } from './sections'

const WHOLE: Extent = { entries: Infinity, headingLevel: 2, rest: '' }
const MAX_REACHED = 50

export const HOW_REACHED: Record<ReachedStack['how'], string> = {
  changed: 'Changed',
  added: 'Added',
  deleted: 'Deleted',
  reads: 'Reads one of them',
}

/** The outcome of `check --fail-on`, for a terminal or a CI log. It lists every failure and every address. */
export function describeGate(result: GateResult, { allowIncomplete = false, colour = false } = {}): string {
  return printTerminal(
    [
      ...findingSections(result, WHOLE),
      ...titled(heading(2, 'Not checked'), notCheckedList(result, WHOLE)),
      ...(result.reach ? reachBlocks(result.reach) : []),
      ...conditionsNotFound(result),
      paragraph(outcomeLine(result, allowIncomplete)),
    ],
    colour,
  )
}

function reachBlocks({ stacks }: Reach): Block[] {
  const items = [...groupBy(stacks, ({ how }) => how)].map(([how, some]) =>
    item(
      `${HOW_REACHED[how]}: `,
      names(
        some.map(({ name }) => name),
        MAX_REACHED,
      ),
      '.',
    ),
  )
  return titled(heading(2, 'Stacks that the change reaches'), list(items))
}
