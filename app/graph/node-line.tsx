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

/** A long name wraps at its slashes, not at the hyphens within its parts. */
export function Name({ of }: { of: string }): ReactNode {
  return (
    <span className="min-w-0 flex-1 text-left wrap-anywhere">
      <span className="sr-only select-none">{of}</span>
      {of.split(/(?<=\/)/).map((part, index) => (
        <span key={index} aria-hidden className="inline-block">
          {part}
        </span>
      ))}
    </span>
  )
}

/** A stack in a list. The element around it is a flex row. */
export function NodeLine({ node, scale }: { node: GraphNode; scale: VersionScale }): ReactNode {
  return (
    <>
      <Name of={node.name} />{' '}
      <span className="text-xs text-muted">
        <Release release={node.release} scale={scale} />
      </span>{' '}
      <NodeIcon verdict={node.verdict} />
    </>
  )
}
