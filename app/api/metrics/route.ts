import { answering } from '@/lib/dashboard/api'
import { database } from '@/lib/dashboard/connection'
import { pageContext } from '@/lib/dashboard/context'
import { collectMetrics } from '@/lib/dashboard/metrics'
import { sharedRoute } from '@/lib/dashboard/shared-routes'

export const GET = sharedRoute('GET /api/metrics', (): Promise<Response> => {
  return answering(async () => {
    const registry = await collectMetrics(database(), await pageContext(new URLSearchParams()))
    return new Response(await registry.metrics(), { headers: { 'content-type': registry.contentType } })
  })
})
