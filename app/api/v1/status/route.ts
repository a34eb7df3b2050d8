import { answering, noScan } from '@/lib/dashboard/api'
import { scanStatus } from '@/lib/dashboard/status'

export const dynamic = 'force-dynamic'

export function GET(): Promise<Response> {
  return answering(async () => {
    const status = await scanStatus()
    return status ? Response.json(status) : noScan()
  })
}
