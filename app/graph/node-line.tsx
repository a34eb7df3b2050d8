import type { ReactNode } from 'react'
import { NodeIcon } from '@/components/graph/stack-face'
import type { VersionScale } from '@/lib/graph/colours'
import type { GraphNode } from '@/lib/graph/types'
import { UNKNOWN_RELEASE } from '@/lib/graph/words'

export function Release({ release, scale }: { release: string | null; scale: VersionScale }): ReactNode {
  return (
    <span className="whitespace-nowrap tabular-nums">
      <span className="mr-1.5 inline-block size-2 rounded-full" style={{ background: scale(release) }} />
      {release ?? UNKNOWN_RELEASE}
    </span>
  )
}

/** A stack in a list. The element around it is a flex row. */
export function NodeLine({ node, scale }: { node: GraphNode; scale: VersionScale }): ReactNode {
  return (
    <>
      <span className="min-w-0 flex-1 text-left wrap-anywhere">{node.name}</span>{' '}
      <span className="text-xs text-muted">
        <Release release={node.release} scale={scale} />
      </span>{' '}
      <NodeIcon verdict={node.verdict} />
    </>
  )
}
