import { answering, failure } from '@/lib/dashboard/api'
import { heldFleet } from '@/lib/dashboard/context'
import { sharedRoute } from '@/lib/dashboard/shared-routes'
import { summariesOf } from '@/lib/fleet/summaries'

export const dynamic = 'force-dynamic'

export const GET = sharedRoute('GET /api/v1/summaries', (): Promise<Response> => {
  return answering(async () => {
    const held = await heldFleet()
    if (!held) return failure(503, 'No scan has finished yet.')
    return Response.json(summariesOf(held.snapshot.fleet, held.snapshot.policy))
  })
})
