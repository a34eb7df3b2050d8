import { type RefObject, startTransition, useLayoutEffect, useRef, useState } from 'react'
import { contains, grown, type Rect } from '@/lib/graph/layout/geometry'
import { Camera } from './camera'

/** What is worth drawing of a large scene. It changes seldom, so that panning seldom renders. */
export interface Sight {
  area: Rect
  scale: number
}

/** Below this scale a large scene is drawn as coloured shapes without names. */
export const FAR = 0.5
/** How far beyond the view boxes are drawn, in pixels of the screen. */
const OVERSCAN = 260

interface CameraParts {
  viewport: RefObject<HTMLDivElement | null>
  world: RefObject<HTMLDivElement | null>
  camera: RefObject<Camera | null>
  sight: Sight | null
}

export function useCamera(): CameraParts {
  const viewport = useRef<HTMLDivElement>(null)
  const world = useRef<HTMLDivElement>(null)
  const camera = useRef<Camera>(null)
  const [sight, setSight] = useState<Sight | null>(null)

  useLayoutEffect(() => {
    if (!viewport.current || !world.current) return
    let last: Sight | null = null
    function look({ visible, scale }: Camera, hasSettled: boolean): void {
      const isFar = scale < FAR
      const isCovered =
        last && isFar === last.scale < FAR && (isFar || contains(last.area, grown(visible, OVERSCAN / 2 / scale)))
      if (isCovered && (!hasSettled || scale === last?.scale)) return
      const next = (last = { area: grown(visible, OVERSCAN / scale), scale })
      startTransition(() => setSight(next))
    }
    const made = (camera.current = new Camera(viewport.current, world.current, look))
    const resizing = new ResizeObserver(() => last && look(made, true))
    resizing.observe(viewport.current)
    return () => {
      resizing.disconnect()
      made.dispose()
    }
  }, [])

  return { viewport, world, camera, sight }
}
