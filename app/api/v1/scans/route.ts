import { answering, userOf } from '@/lib/dashboard/api'
import { database } from '@/lib/dashboard/connection'
import { recentScans, requestScan } from '@/lib/store/scans'

const LISTED_SCANS = 20

export function GET(): Promise<Response> {
  return answering(async () => Response.json({ scans: await recentScans(database(), LISTED_SCANS) }))
}

/** It takes no body: what is scanned comes from the operator's configuration alone. */
export function POST(request: Request): Promise<Response> {
  return answering(async () =>
    Response.json(await requestScan(database(), 'request', userOf(request)), { status: 202 }),
  )
}
