import { memo, type ReactNode } from 'react'
import { append, required } from '@/lib/common/collections'
import type { VersionScale } from '@/lib/graph/colours'
import { centreOf, type Rect } from '@/lib/graph/layout/geometry'
import { releaseShares } from '@/lib/graph/scene'
import { shorten, textWidth } from '@/lib/graph/sizes'
import type { Emphasis } from './emphasis'
import type { Drawing } from './use-drawing'

const outline = ({ x, y, width, height }: Rect): string => `M${x},${y}h${width}v${height}h${-width}z`

interface FarBoxesProps {
  drawing: Drawing
  scale: VersionScale
  emphasis: Emphasis
}

/** A large scene from afar: every box as a patch of its versions' colours, in one path for each colour. */
export const FarBoxes = memo(function FarBoxes({
  drawing: { graph, scene, layout },
  scale,
  emphasis: { lit },
}: FarBoxesProps): ReactNode {
  const patches = new Map<string, string[]>()
  const frames: string[] = []
  for (const [index, { kind, nodes }] of scene.boxes.entries()) {
    const rect = required(layout.rects[index])
    const tone = lit?.get(index)?.tone
    if (kind === 'frame') frames.push(outline(rect))
    else if (lit) append(patches, `var(--color-${tone ?? 'line'})`, outline(rect))
    else {
      let { x } = rect
      for (const { release, count } of releaseShares(graph, nodes)) {
        const width = (rect.width * count) / nodes.length
        append(patches, scale(release), outline({ ...rect, x, width }))
        x += width
      }
    }
  }
  return (
    <svg width={layout.width} height={layout.height} aria-hidden className="pointer-events-none absolute">
      <path d={frames.join('')} fill="none" strokeWidth={4} className="stroke-muted/50" />
      {[...patches].map(([colour, outlines]) => (
        <path key={colour} d={outlines.join('')} style={{ fill: colour }} />
      ))}
    </svg>
  )
})

/** Names the innermost groups that are wide enough on the screen to hold their name, as a map names regions. */
export const FarLabels = memo(function FarLabels({
  drawing: { scene, layout },
  zoom,
}: {
  drawing: Drawing
  zoom: number
}): ReactNode {
  const named = new Map<number, string>()
  for (const [index, { kind, label, parent }] of scene.boxes.entries()) {
    const { width, height } = required(layout.rects[index])
    if (kind === 'stack' || height * zoom < 22) continue
    const outer = parent === null ? undefined : scene.boxes[parent]
    const text = shorten(outer && outer.parent !== null ? `${outer.label}/${label}` : label)
    if (width * zoom >= textWidth(text)) named.set(index, text)
  }
  for (const index of [...named.keys()].reverse()) {
    for (let outer = scene.boxes[index]?.parent ?? null; outer !== null; outer = scene.boxes[outer]?.parent ?? null)
      named.delete(outer)
  }
  return [...named].map(([index, text]) => {
    const { x, y } = centreOf(required(layout.rects[index]))
    return (
      <span
        key={index}
        aria-hidden
        className="pointer-events-none absolute rounded-sm bg-surface px-1 text-[11px]/4 font-medium whitespace-nowrap"
        style={{ left: x, top: y, transform: `translate(-50%, -50%) scale(${1 / zoom})` }}
      >
        {text}
      </span>
    )
  })
})
