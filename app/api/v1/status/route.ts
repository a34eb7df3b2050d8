import { answering, noScan } from '@/lib/dashboard/api'
import { sharedRoute } from '@/lib/dashboard/shared-routes'
import { scanStatus } from '@/lib/dashboard/status'

export const dynamic = 'force-dynamic'

export const GET = sharedRoute('GET /api/v1/status', (): Promise<Response> => {
  return answering(async () => {
    const status = await scanStatus()
    return status ? Response.json(status) : noScan()
  })
})
