import clsx from 'clsx'
import { ChevronDown, ChevronRight } from 'lucide-react'
import { type CSSProperties, memo, type ReactNode } from 'react'
import { HealthIcon } from '@/components/graph/link-marks'
import { STACK_BOX, StackFace } from '@/components/graph/stack-face'
import { VerdictIcon } from '@/components/verdict'
import { required } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'
import type { VersionScale } from '@/lib/graph/colours'
import type { Rect } from '@/lib/graph/layout/geometry'
import { FRAME_HEADER } from '@/lib/graph/layout/layout'
import { type Box, releaseShares, troublesOf } from '@/lib/graph/scene'
import { chipWidth, shorten } from '@/lib/graph/sizes'
import type { Graph } from '@/lib/graph/types'
import { describeGroup, describeNode } from '@/lib/graph/words'
import type { Tag } from './emphasis'

export function placed({ x, y, width, height }: Rect): CSSProperties {
  return { position: 'absolute', left: x, top: y, width, height }
}

/** The part of a box that can be clicked: of a frame, only its heading. */
export function handleOf({ kind }: Box, rect: Rect): Rect {
  return kind === 'frame' ? { ...rect, height: FRAME_HEADER - 6 } : rect
}

export const Frame = memo(function Frame({ rect }: { rect: Rect }): ReactNode {
  return <div style={placed(rect)} className="rounded-lg border border-muted/20 bg-muted/3" />
})

interface BoxButtonProps {
  graph: Graph
  scale: VersionScale
  box: Box
  index: number
  rect: Rect
  /** The one box that Tab stops at. The arrow keys lead to the others. */
  isTabStop: boolean
  look: 'plain' | 'selected' | 'faint'
  tag: Tag | null
}

const RINGS: Record<Tag['tone'], string> = {
  danger: 'border-danger ring-1 ring-danger',
  warning: 'border-warning ring-1 ring-warning',
  accent: 'border-accent ring-1 ring-accent',
}
const FILLS: Record<Tag['tone'], string> = { danger: 'bg-danger', warning: 'bg-warning', accent: 'bg-accent' }

/** It has no handlers: the canvas listens for all boxes, and tells them apart by `data-box`. */
export const BoxButton = memo(function BoxButton({
  graph,
  scale,
  box,
  index,
  rect,
  isTabStop,
  look,
  tag,
}: BoxButtonProps): ReactNode {
  const isFaint = look === 'faint'
  const tone = tag?.tone ?? (look === 'selected' ? 'accent' : null)
  const outline = tone ? RINGS[tone] : isFaint ? 'text-muted' : 'border-muted/35 hover:border-accent'
  const common = {
    type: 'button',
    'data-box': index,
    tabIndex: isTabStop ? 0 : -1,
    style: placed(handleOf(box, rect)),
  } as const
  const suffix = tag?.text ? `, ${tag.text}` : ''
  const flag = tag?.text && (
    <span
      className={clsx(
        'absolute -top-2 right-5 rounded-full px-1.5 text-[10px]/3 font-semibold whitespace-nowrap text-surface',
        FILLS[tag.tone],
      )}
    >
      {tag.text}
    </span>
  )

  if (box.kind === 'stack') {
    const node = required(graph.nodes[required(box.nodes[0])])
    const name = `${node.name}: ${describeNode(node)}${suffix}`
    return (
      <button
        {...common}
        title={name}
        aria-label={name}
        aria-pressed={look === 'selected'}
        className={clsx(STACK_BOX, outline)}
      >
        <StackFace
          node={node}
          label={shorten(box.label)}
          colour={isFaint ? null : scale(node.release)}
          chipWidth={chipWidth(graph)}
        />
        {flag}
      </button>
    )
  }

  const name = `${box.key}: ${describeGroup(graph, box).join(', ')}${suffix}`
  if (box.kind === 'frame')
    return (
      <button
        {...common}
        title={name}
        aria-label={name}
        aria-expanded
        className="flex rounded-t-lg px-2 pt-1 text-xs hover:text-accent"
      >
        <Heading box={box} />
      </button>
    )
  return (
    <button
      {...common}
      title={name}
      aria-label={name}
      aria-expanded={false}
      className={clsx('flex flex-col justify-center gap-0.5 rounded-md border bg-surface pr-2 pl-1 text-xs', outline)}
    >
      <Heading box={box} />
      <Summary {...{ graph, scale, box, isFaint }} />
      {flag}
    </button>
  )
})

function Heading({ box: { kind, label, nodes } }: { box: Box }): ReactNode {
  const Chevron = kind === 'frame' ? ChevronDown : ChevronRight
  return (
    <span className="flex w-full items-center gap-0.5">
      <Chevron size={13} aria-hidden className="shrink-0 text-muted" />
      <span className={clsx('truncate', kind === 'frame' ? 'font-semibold' : 'font-medium')}>
        {shorten(label)}
      </span>{' '}
      <span className={clsx('pl-1.5 text-muted tabular-nums', kind === 'group' && 'ml-auto')}>
        {formatNumber(nodes.length)}
      </span>
    </span>
  )
}

function Summary({
  graph,
  scale,
  box,
  isFaint,
}: Pick<BoxButtonProps, 'graph' | 'scale' | 'box'> & { isFaint: boolean }): ReactNode {
  const { blocked, broken } = troublesOf(graph, box)
  return (
    <span className="flex h-4 w-full items-center gap-0.5 pl-1 text-[11px] text-danger tabular-nums">
      <span className={clsx('flex h-2 flex-1 gap-px overflow-clip rounded-xs', isFaint && 'opacity-20')}>
        {releaseShares(graph, box.nodes).map(({ release, count }) => (
          <span key={release} className="min-w-0.5" style={{ flex: count, background: scale(release) }} />
        ))}
      </span>
      {!isFaint && broken > 0 && (
        <span className="ml-1 flex items-center gap-0.5">
          <HealthIcon health="broken" />
          {formatNumber(broken)}
        </span>
      )}
      {!isFaint && blocked > 0 && (
        <span className="ml-1 flex items-center gap-0.5">
          <VerdictIcon verdict="blocked" size={13} />
          {formatNumber(blocked)}
        </span>
      )}
    </span>
  )
}
