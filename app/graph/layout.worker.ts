import { layOut, type LayoutRequest } from '@/lib/graph/layout/layout'

addEventListener('message', ({ data, ports: [port] }: MessageEvent<LayoutRequest>) => port?.postMessage(layOut(data)))
