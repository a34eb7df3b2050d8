import clsx from 'clsx'
import { Globe } from 'lucide-react'
import type { ReactNode } from 'react'
import { inkOn } from '@/lib/graph/colours'
import type { GraphNode } from '@/lib/graph/types'
import { VerdictIcon } from '../verdict'

/** The classes of the element around a `StackFace`. */
export const STACK_BOX = 'flex h-6.5 items-center gap-1.5 rounded-[5px] border bg-surface pr-1.5 text-left text-xs'

interface StackFaceProps {
  node: Pick<GraphNode, 'release' | 'verdict'>
  label: string
  /** Null greys it out. */
  colour: string | null
  chipWidth: number
}

/** A stack as the graph draws it: its version in colour, its name, and its readiness as a shape. */
export function StackFace({ node, label, colour, chipWidth }: StackFaceProps): ReactNode {
  const lastPart = Math.max(0, label.lastIndexOf('/'))
  return (
    <>
      <span
        className={clsx(
          '-my-px -ml-px flex shrink-0 items-center justify-center self-stretch rounded-l-[5px] text-[11px] font-medium',
          !colour && 'text-muted',
        )}
        style={{ width: chipWidth, ...(colour && { background: colour, color: inkOn(colour) }) }}
      >
        {node.release ?? '?'}
      </span>{' '}
      {/* Short of room, the folders give way before the last part of the name does. */}
      <span className="flex min-w-0 flex-1">
        <span className="truncate">{label.slice(0, lastPart)}</span>
        <span className="max-w-full shrink-0 truncate">{label.slice(lastPart)}</span>
      </span>{' '}
      <NodeIcon verdict={node.verdict} isFaint={!colour} />
    </>
  )
}

export function NodeIcon({ verdict, isFaint }: { verdict: GraphNode['verdict']; isFaint?: boolean }): ReactNode {
  return (
    <span className={clsx('shrink-0', isFaint && 'opacity-40')}>
      {verdict ? (
        <VerdictIcon verdict={verdict} labelled />
      ) : (
        <Globe size={14} role="img" aria-label="Partner" className="text-muted" />
      )}
    </span>
  )
}
