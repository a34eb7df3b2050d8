import { useCallback, useEffect, useRef, useState } from 'react'
import type { Layout, LayoutRequest } from '@/lib/graph/layout/layout'

export interface LayoutWorker {
  /** Never settles if the worker fails: `hasFailed` tells of that. */
  layOut(request: LayoutRequest): Promise<Layout>
  hasFailed: boolean
}

/** Starts the worker on mounting, so that it loads while the graph is fetched. */
export function useLayoutWorker(): LayoutWorker {
  const worker = useRef<Worker>(null)
  const [hasFailed, setFailed] = useState(false)
  useEffect(() => {
    const started = new Worker(new URL('./layout.worker.ts', import.meta.url), { type: 'module' })
    started.onerror = () => setFailed(true)
    worker.current = started
    return () => started.terminate()
  }, [])
  const layOut = useCallback(
    (request: LayoutRequest) =>
      new Promise<Layout>((resolve) => {
        const { port1, port2 } = new MessageChannel()
        port1.onmessage = ({ data }: MessageEvent<Layout>) => {
          port1.close()
          resolve(data)
        }
        worker.current?.postMessage(request, [port2])
      }),
    [],
  )
  return { layOut, hasFailed }
}
