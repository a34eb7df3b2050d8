import { type ReactNode, useMemo } from 'react'
import { required } from '@/lib/common/collections'
import type { VersionScale } from '@/lib/graph/colours'
import { overlaps, type Rect } from '@/lib/graph/layout/geometry'
import { BoxButton, Frame } from './boxes'
import type { Emphasis } from './emphasis'
import { FarBoxes, FarLabels } from './far-view'
import { Links } from './links'
import { FAR, type Sight } from './use-camera'
import type { Drawing } from './use-drawing'

/** Up to this many boxes, all are in the document all the time. */
const MOST_BOXES_IN_FULL = 300
const NOWHERE: Rect = { x: -1, y: -1, width: 0, height: 0 }

export function isSeenFromAfar({ scene }: Drawing, sight: Sight | null): boolean {
  return scene.boxes.length > MOST_BOXES_IN_FULL && (!sight || sight.scale < FAR)
}

interface PictureProps {
  drawing: Drawing
  scale: VersionScale
  emphasis: Emphasis
  sight: Sight | null
  /** Indexes of boxes. */
  tabStop: number
  hovered: number | null
}

/** The boxes and links. Of a large scene it draws only what is in sight, or from afar a sketch of the whole. */
export function Picture({ drawing, scale, emphasis, sight, tabStop, hovered }: PictureProps): ReactNode {
  const { graph, scene, layout } = drawing
  const { selected, lit } = emphasis
  const isFar = isSeenFromAfar(drawing, sight)
  const farScale = isFar ? (sight?.scale ?? FAR) : null
  const area = scene.boxes.length <= MOST_BOXES_IN_FULL || isFar ? null : (sight?.area ?? NOWHERE)
  const [plainLinks, litLinks] = useMemo(() => {
    const inSight = layout.routes.flatMap(({ bounds }, index) => (!area || overlaps(area, bounds) ? [index] : []))
    return [inSight.filter((index) => !emphasis.links.has(index)), inSight.filter((index) => emphasis.links.has(index))]
  }, [layout, area, emphasis])
  const hoveredLinks = useMemo(
    () =>
      scene.links.flatMap(({ consumer, producer }, index) =>
        consumer === hovered || producer === hovered ? [index] : [],
      ),
    [scene, hovered],
  )
  const boxes = scene.boxes.flatMap((box, index) => {
    const rect = required(layout.rects[index])
    const isInSight = !isFar && (!area || overlaps(area, rect))
    return isInSight || index === tabStop ? [{ box, index, rect }] : []
  })
  const lookOf = (index: number): 'selected' | 'faint' | 'plain' =>
    index === selected ? 'selected' : lit && !lit.has(index) ? 'faint' : 'plain'

  return (
    <>
      {!isFar && boxes.map(({ box, rect }) => box.kind === 'frame' && <Frame key={box.key} rect={rect} />)}
      <Links
        {...{ drawing, farScale }}
        shown={plainLinks}
        look={lit ? 'faint' : selected === null ? 'plain' : 'faded'}
      />
      <Links {...{ drawing, farScale }} shown={litLinks} look="lit" />
      {!lit && hoveredLinks.length > 0 && <Links {...{ drawing, farScale }} shown={hoveredLinks} look="lit" />}
      {isFar && <FarBoxes {...{ drawing, scale, emphasis }} />}
      {isFar && sight && <FarLabels drawing={drawing} zoom={sight.scale} />}
      {boxes.map(({ box, index, rect }) => (
        <BoxButton
          key={`${box.kind === 'stack'} ${box.key}`}
          {...{ graph, scale, box, index, rect }}
          isTabStop={index === tabStop}
          look={lookOf(index)}
          tag={lit?.get(index) ?? null}
        />
      ))}
    </>
  )
}
