import { groupBy } from '@/lib/common/collections'
import type { Problem } from '@/lib/fleet/model'
import { abridged, heading, inline, item, list, listing, names, prose, strong, titled } from '../document/build'
import type { Block, ListItem } from '../document/model'

const LIMITS = { shown: 6, folded: 100, rest: '`--format json` has them all' }
const MAX_NAMES = 3

/** What the scan could not read or resolve, once for each cause. */
export function scanProblems(problems: readonly Problem[]): Block[] {
  const causes = [...groupBy(problems, ({ message, remedy, snippet }) => `${message} ${remedy} ${snippet}`).values()]
  return titled(
    heading(2, 'Scan problems'),
    abridged(causes, LIMITS, (some) => list(some.flatMap(causeItem))),
  )
}

function causeItem(same: Problem[]): ListItem[] {
  return same.slice(0, 1).map(({ message, remedy, snippet }) => ({
    text: inline(
      names(
        same.map(({ subject }) => subject),
        MAX_NAMES,
      ),
      ': ',
      prose(message),
    ),
    blocks: [
      ...list([item(strong('Fix:'), ' ', prose(remedy))]),
      ...listing('yaml', snippet?.trimEnd().split('\n') ?? []),
    ],
  }))
}
