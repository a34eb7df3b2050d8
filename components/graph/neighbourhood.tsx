import clsx from 'clsx'
import type { ReactNode } from 'react'
import { required, uniqueBy } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'
import { hrefOf, stackHref } from '@/lib/dashboard/urls'
import { versionScale } from '@/lib/graph/colours'
import { graphOf } from '@/lib/graph/graph'
import { labelIn } from '@/lib/graph/groups'
import { ROW_GAP } from '@/lib/graph/layout/geometry'
import { routeThrough } from '@/lib/graph/layout/routes'
import { indexOfNode, type Neighbour, neighboursOf, type Reach } from '@/lib/graph/neighbours'
import { chipWidth, STACK_HEIGHT } from '@/lib/graph/sizes'
import type { Graph, GraphEdge, GraphNode } from '@/lib/graph/types'
import { describeEdge, describeNode } from '@/lib/graph/words'
import type { Assessment } from '@/lib/upgrades'
import { Link } from '../link'
import { HealthMarks, LinkSample, LinkStroke } from './link-marks'
import { STACK_BOX, StackFace } from './stack-face'

const MOST_ROWS = 8
const ROW = STACK_HEIGHT + ROW_GAP
const GUTTER = 56

/** The graph page, with the stack selected among its upstream and downstream. */
export function lineageHref(id: string, reach?: Reach): string {
  return hrefOf('/graph', { stack: id, focus: id, reach })
}

/** A stack between its producers and its readers, each a link. It brings its own padding, and wants 600 px or more. */
export function Neighbourhood({ assessment, id }: { assessment: Assessment; id: string }): ReactNode {
  const graph = graphOf(assessment)
  const index = indexOfNode(graph, id)
  if (index === null) return null
  const { producers, readers } = neighboursOf(graph, index)
  if (producers.length + readers.length === 0)
    return <p className="p-4 text-muted">This stack reads no known stack, and no known stack or partner reads it.</p>
  const node = required(graph.nodes[index])
  const rows = Math.min(MOST_ROWS, Math.max(producers.length, readers.length))
  const edges = [...shown(producers), ...shown(readers)].map(({ edge }) => edge)
  return (
    <figure aria-label="Producers and readers" className="px-4 py-3">
      <div className="grid grid-cols-[minmax(0,auto)_max-content_fit-content(25%)_max-content_minmax(0,auto)] items-center gap-y-1">
        <Heading title="It reads" count={producers.length} className="col-span-4" />
        <Heading title="Read by" count={readers.length} />
        <Column graph={graph} neighbours={producers} label="Producers" allHref={lineageHref(id, 'upstream')} />
        <Fan neighbours={producers} rows={rows} side="producers" />
        <div className={clsx(STACK_BOX, 'min-w-0 border-accent font-medium ring-1 ring-accent')}>
          <Face graph={graph} node={node} label={labelIn(node.folder, node)} />
        </div>
        <Fan neighbours={readers} rows={rows} side="readers" />
        <Column graph={graph} neighbours={readers} label="Readers" allHref={lineageHref(id, 'downstream')} />
      </div>
      <figcaption className="mt-2 flex flex-wrap items-center gap-x-4 gap-y-1 text-xs text-muted">
        {uniqueBy(edges, describeEdge).map((edge) => (
          <span key={describeEdge(edge)} className="flex items-center gap-1.5">
            <LinkSample kind={edge.kind} health={edge.health} />
            {describeEdge(edge)}
          </span>
        ))}
        <Link href={lineageHref(id)} className="link ml-auto">
          Show in the graph
        </Link>
      </figcaption>
    </figure>
  )
}

/** When not all fit, the last row links to the rest. */
function shown(neighbours: Neighbour[]): Neighbour[] {
  return neighbours.length > MOST_ROWS ? neighbours.slice(0, MOST_ROWS - 1) : neighbours
}

function Heading({ title, count, className }: { title: string; count: number; className?: string }): ReactNode {
  return (
    <span className={clsx('text-xs font-medium text-muted', className)}>
      {title} {formatNumber(count)}
    </span>
  )
}

function Face({ graph, node, label = node.name }: { graph: Graph; node: GraphNode; label?: string }): ReactNode {
  return (
    <StackFace
      node={node}
      label={label}
      colour={versionScale(graph.releases)(node.release)}
      chipWidth={chipWidth(graph)}
    />
  )
}

interface ColumnProps {
  graph: Graph
  neighbours: Neighbour[]
  label: string
  allHref: string
}

function Column({ graph, neighbours, label, allHref }: ColumnProps): ReactNode {
  if (neighbours.length === 0) return <span className="text-xs text-muted">None found</span>
  const rest = neighbours.length - shown(neighbours).length
  return (
    <ul aria-label={label} className="flex flex-col" style={{ gap: ROW_GAP }}>
      {shown(neighbours).map(({ node, edge }) => (
        <li key={`${node.id} ${edge.kind}`} title={`${node.name}: ${describeNode(node)}\n${describeEdge(edge)}`}>
          {node.verdict ? (
            <Link
              aria-label={`${node.name}: ${describeNode(node)}`}
              href={stackHref(node.id)}
              className={clsx(STACK_BOX, 'hover:border-accent')}
            >
              <Face graph={graph} node={node} />
            </Link>
          ) : (
            <span className={STACK_BOX}>
              <Face graph={graph} node={node} />
            </span>
          )}
          <span className="sr-only">{describeEdge(edge)}</span>
        </li>
      ))}
      {rest > 0 && (
        <li className="flex h-6.5 items-center text-xs">
          <Link href={allHref} className="link">
            and {formatNumber(rest)} more
          </Link>
        </li>
      )}
    </ul>
  )
}

/** The links between the stack and one column. A mark sits at the column, where each link is alone. */
function Fan({
  neighbours,
  rows,
  side,
}: {
  neighbours: Neighbour[]
  rows: number
  side: 'producers' | 'readers'
}): ReactNode {
  const middle = (rows * ROW) / 2
  const top = middle - ((Math.min(neighbours.length, MOST_ROWS) - 1) * ROW) / 2
  const link = ({ kind, health }: GraphEdge, y: number): ReactNode => {
    const [from, to] = side === 'producers' ? [y, middle] : [middle, y]
    const { line, head, mark } = routeThrough(
      [{ x: 0, y: from }, ...(side === 'producers' ? [{ x: 24, y }] : []), { x: GUTTER, y: to }],
      1,
    )
    return (
      <g key={y}>
        <LinkStroke {...{ kind, health, line, head }} />
        <HealthMarks health={health} at={[side === 'producers' ? { x: 17, y } : mark]} />
      </g>
    )
  }
  return (
    <svg width={GUTTER} height={rows * ROW} aria-hidden>
      {shown(neighbours)
        .map(({ edge }, row) => link(edge, top + row * ROW))
        .reverse()}
    </svg>
  )
}
