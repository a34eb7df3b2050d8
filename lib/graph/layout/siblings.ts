import { append, groupBy, required } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import { arrangeComponent, type Sibling } from './component'
import { type Arrangement, boundsOf, COLUMN_GAP, moved, type Pair, ROW_GAP, type Size } from './geometry'
import { pack } from './pack'

/** Around a cluster of linked boxes, so that the eye can tell it from the next. */
const CLUSTER_GAP: Size = { width: 40, height: 26 }
const LONE_GAP: Size = { width: COLUMN_GAP, height: ROW_GAP }

/** Lays out the contents of one frame: each cluster of linked boxes by itself, and then the clusters side by side. */
export function arrangeSiblings(
  boxes: ReadonlyMap<number, Sibling>,
  pairs: readonly Pair[],
  aspect: number,
): Arrangement {
  const neighbours = new Map<number, number[]>()
  for (const [a, b] of pairs) {
    append(neighbours, a, b)
    append(neighbours, b, a)
  }
  const clusters = stronglyConnected(boxes.keys(), (box) => neighbours.get(box) ?? [])
  const clusterOf = new Map(clusters.flatMap((cluster) => cluster.map((box) => [box, cluster] as const)))
  const pairsOf = groupBy(pairs, ([producer]) => clusterOf.get(producer))
  const lone = [...boxes].filter(([box, { stretches }]) => stretches && !neighbours.has(box))
  const loneWidth = lone.reduce((most, [, { width }]) => Math.max(most, width), 0)

  const pieces = clusters.map((cluster) => {
    const members = cluster
      .toSorted((a, b) => a - b)
      .map((box) => {
        const sibling = required(boxes.get(box))
        return [box, sibling.stretches && cluster.length === 1 ? { ...sibling, width: loneWidth } : sibling] as const
      })
    const arrangement = arrangeComponent(new Map(members), pairsOf.get(cluster) ?? [], aspect)
    const gap = cluster.length > 1 ? CLUSTER_GAP : LONE_GAP
    return { arrangement, width: arrangement.width + gap.width, height: arrangement.height + gap.height }
  })
  // Large pieces go first, which leaves fewer holes. Those of about one size keep their order, which is by name.
  const largest = pieces.reduce((most, { width, height }) => Math.max(most, width * height), 0)
  const sizeClass = ({ width, height }: Size): number => Math.floor(Math.log(largest / (width * height)) / Math.log(3))
  pieces.sort((a, b) => sizeClass(a) - sizeClass(b))

  const corners = pack(pieces, aspect)
  const placed = new Map(
    pieces.flatMap(({ arrangement }, index) => {
      const piece = { arrangement, corner: required(corners[index]) }
      return [...arrangement.rects].map(([box, rect]) => [box, { ...piece, rect: moved(rect, piece.corner) }] as const)
    }),
  )
  const { width, height } = boundsOf(
    [...placed.values()].map(({ arrangement: { width, height }, corner }) => ({ ...corner, width, height })),
  )
  return {
    width,
    height,
    rects: new Map([...placed].map(([box, { rect }]) => [box, rect])),
    precedes: (a, b) => required(placed.get(a)).arrangement.precedes(a, b),
    between(a, b) {
      const { arrangement, corner } = required(placed.get(a))
      return arrangement.between(a, b).map((point) => moved(point, corner))
    },
  }
}
