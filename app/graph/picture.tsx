import { type ReactNode, useMemo } from 'react'
import { groupBy, required } from '@/lib/common/collections'
import type { VersionScale } from '@/lib/graph/colours'
import { overlaps, type Rect } from '@/lib/graph/layout/geometry'
import { worstHealth } from '@/lib/graph/scene'
import { BoxButton, Frame } from './boxes'
import type { Emphasis } from './emphasis'
import { FarBoxes, FarLabels } from './far-view'
import { Links } from './links'
import { FAR, type Sight } from './use-camera'
import type { Drawing } from './use-drawing'

/** Up to these, all boxes and links are in the document all the time. */
const MOST_IN_FULL = { boxes: 300, links: 1_000 }
const MOST_FAR_LINKS = 500
const NOWHERE: Rect = { x: 0, y: 0, width: 0, height: 0 }

function isLarge({ scene }: Drawing): boolean {
  return scene.boxes.length > MOST_IN_FULL.boxes || scene.links.length > MOST_IN_FULL.links
}

export function isSeenFromAfar(drawing: Drawing, sight: Sight | null): boolean {
  return isLarge(drawing) && (!sight || sight.scale < FAR)
}

/** Many links are only a haze from afar, and slow to draw. Of those, the broken and then the blocking ones remain. */
function worthSeeingFromAfar({ graph, scene }: Drawing, links: number[]): number[] {
  if (links.length <= MOST_FAR_LINKS) return links
  const byHealth = groupBy(links, (index) => worstHealth(graph, required(scene.links[index]).edges))
  return [...(byHealth.get('broken') ?? []), ...(byHealth.get('blocking') ?? [])].slice(0, MOST_FAR_LINKS)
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
  const area = !isLarge(drawing) || isFar ? null : (sight?.area ?? NOWHERE)
  const [plainLinks, litLinks] = useMemo(() => {
    const others = [...scene.links.keys()].filter((index) => !emphasis.links.has(index))
    const drawn = (links: number[]): number[] => (isFar ? worthSeeingFromAfar(drawing, links) : links)
    return [drawn(others), drawn([...emphasis.links])]
  }, [drawing, scene, isFar, emphasis])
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
        {...{ drawing, farScale, area }}
        shown={plainLinks}
        look={lit ? 'faint' : selected === null ? 'plain' : 'faded'}
      />
      <Links {...{ drawing, farScale, area }} shown={litLinks} look="lit" />
      {!lit && <Links {...{ drawing, farScale, area }} shown={hoveredLinks} look="lit" />}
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
