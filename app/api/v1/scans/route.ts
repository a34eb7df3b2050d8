import { answering, userOf } from '@/lib/dashboard/api'
import { database } from '@/lib/dashboard/connection'
import { sharedRoute } from '@/lib/dashboard/shared-routes'
import { recentScans, requestScan } from '@/lib/store/scans'

const LISTED_SCANS = 20

export const GET = sharedRoute('GET /api/v1/scans', (): Promise<Response> => {
  return answering(async () => Response.json({ scans: await recentScans(database(), LISTED_SCANS) }))
})

/** It takes no body: what is scanned comes from the operator's configuration alone. */
export const POST = sharedRoute('POST /api/v1/scans', (request: Request): Promise<Response> => {
  return answering(async () =>
    Response.json(await requestScan(database(), 'request', userOf(request)), { status: 202 }),
  )
})
