import { type RefObject, startTransition, useEffect, useEffectEvent, useMemo, useState } from 'react'
import type { Layout } from '@/lib/graph/layout/layout'
import type { Scene } from '@/lib/graph/scene'
import { layoutRequest } from '@/lib/graph/sizes'
import type { Graph } from '@/lib/graph/types'
import type { View } from '@/lib/graph/view'
import type { LayoutWorker } from './use-layout-worker'

/** A scene with its layout. */
export interface Drawing {
  graph: Graph
  scene: Scene
  layout: Layout
}

/**
 * Lays the view out to fill the element, but only when its boxes or links differ from the last: a change of colours
 * moves nothing. Until the worker answers, the drawing is the previous one.
 */
export function useDrawing(
  { graph, scene }: View,
  layOut: LayoutWorker['layOut'],
  space: RefObject<HTMLElement | null>,
): { drawing: Drawing | null; isPending: boolean } {
  const shape = useMemo(
    () =>
      JSON.stringify([
        scene.boxes.map(({ kind, key }) => kind + key),
        scene.links.map(({ consumer, producer }) => [consumer, producer]),
      ]),
    [scene],
  )
  const [done, setDone] = useState<Drawing & { shape: string }>()
  const draw = useEffectEvent(async (): Promise<Drawing> => {
    const aspect = (space.current?.clientWidth || 2) / (space.current?.clientHeight || 1)
    return { graph, scene, layout: await layOut(layoutRequest(graph, scene, aspect)) }
  })
  useEffect(() => {
    let isWanted = true
    void draw().then((drawn) => isWanted && startTransition(() => setDone({ ...drawn, shape })))
    return () => void (isWanted = false)
  }, [shape])
  const isPending = done?.shape !== shape
  const drawing = useMemo(
    () => (done && !isPending ? { graph, scene, layout: done.layout } : (done ?? null)),
    [done, isPending, graph, scene],
  )
  return { drawing, isPending }
}
