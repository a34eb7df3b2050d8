import { type RefObject, useEffectEvent, useLayoutEffect, useRef } from 'react'
import { required } from '@/lib/common/collections'
import { boundsOf, type Rect } from '@/lib/graph/layout/geometry'
import type { Box } from '@/lib/graph/scene'
import type { Camera } from './camera'
import type { Emphasis } from './emphasis'
import type { Drawing } from './use-drawing'

/**
 * Centres the view on the relevant boxes whenever the layout changes, or `subject` does. Returns a function to call
 * before a group opens or closes, so that the next layout is seen from that group and the user does not lose their
 * place.
 */
export function useFraming(
  camera: RefObject<Camera | null>,
  { scene, layout }: Drawing,
  { selected, lit }: Emphasis,
  subject: string,
): (box: Box, rect: Rect) => void {
  const toggled = useRef<{ key: string; rect: Rect }>(null)
  const framed = useRef<{ view: Camera; layout: Drawing['layout'] }>(null)

  const frame = useEffectEvent((view: Camera): void => {
    const isNew = framed.current?.view !== view || framed.current.layout !== layout
    const before = toggled.current
    const rectOf = (index: number): Rect => required(layout.rects[index])
    const wanted = lit ? [...lit.keys()] : selected === null ? [] : [selected]
    const part = wanted.length > 0 ? boundsOf(wanted.map(rectOf)) : null
    if (!isNew) return void (part && view.reveal(part))

    framed.current = { view, layout }
    toggled.current = null
    view.setWorld(layout)
    const group = layout.rects[scene.boxes.findIndex(({ kind, key }) => kind !== 'stack' && key === before?.key)]
    if (before && group) {
      view.shift({ x: group.x - before.rect.x, y: group.y - before.rect.y })
      view.show(group)
    } else if (part) view.show(part, false)
    else view.fit(false)
  })
  useLayoutEffect(() => void (camera.current && frame(camera.current)), [camera, layout, subject])

  return ({ key }, rect) => (toggled.current = { key, rect })
}
