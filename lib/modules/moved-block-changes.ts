import type { TagOption } from '@/lib/analysis/module-index'
import { cached } from '@/lib/common/collections'
import { modulesIn } from '@/lib/moves/declarations'

/** Two tags in a row whose `moved` and `removed` blocks differ. Between such points, tags move objects alike. */
export interface MovedBlockChange {
  /** The position of `before` in its series. */
  position: number
  before: TagOption
  after: TagOption
  deletesBlock: boolean
}

const changesBySeries = new WeakMap<readonly TagOption[], MovedBlockChange[]>()

export function movedBlockChanges(series: readonly TagOption[]): MovedBlockChange[] {
  return cached(changesBySeries, series, () => {
    const points: MovedBlockChange[] = []
    let previous: { option: TagOption; blocks: Set<string> } | undefined
    for (const [index, option] of series.entries()) {
      const blocks = previous?.option.tree === option.tree ? previous.blocks : blocksIn(option)
      const deletesBlock = [...(previous?.blocks ?? [])].some((block) => !blocks.has(block))
      if (previous && (deletesBlock || blocks.size > previous.blocks.size))
        points.push({ position: index - 1, before: previous.option, after: option, deletesBlock })
      previous = { option, blocks }
    }
    return points
  })
}

function blocksIn({ tree }: TagOption): Set<string> {
  const blocks = modulesIn(tree).flatMap(({ path, tree: { outline } }) => [
    ...outline.moved.map(({ from, to }) => JSON.stringify([path, from, to])),
    ...outline.removed.map(({ from, destroy }) => JSON.stringify([path, from, destroy])),
  ])
  return new Set(blocks)
}
