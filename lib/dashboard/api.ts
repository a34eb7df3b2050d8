import type { z } from 'zod'
import { UserError } from '@/lib/common/errors'
import { causeOfQueryFault } from '@/lib/store/client'
import type { Snapshot } from '@/lib/store/snapshot'
import { heldFleet, type PageContext, pageContext } from './context'
import type { HeldFleet } from './current-fleet'

type ReadyContext = Extract<PageContext, { kind: 'ready' }>
type Answer = Response | Promise<Response>

export function failure(status: number, error: string): Response {
  return Response.json({ error }, { status })
}

/** Turns a wrong call and a lost database into answers. */
export async function answering(handler: () => Answer): Promise<Response> {
  try {
    return await handler()
  } catch (error) {
    if (error instanceof UserError) return failure(400, error.message)
    if (causeOfQueryFault(error) !== null) return failure(503, 'The database cannot be reached.')
    throw error
  }
}

export function noScan(): Response {
  return failure(503, 'No scan has finished yet.')
}

/** A caller that names a scan gets an answer from that one, or none. */
function otherScan({ scanId }: Snapshot, wanted: string | null): Response | null {
  if (!wanted || wanted === String(scanId)) return null
  if (!/^\d+$/.test(wanted)) return failure(400, `"${wanted}" is not the number of a scan.`)
  return failure(409, `Scan ${scanId} has replaced scan ${wanted}. Show the newer scan, and try again.`)
}

/** For an answer that needs no target, from the `scan` in the query if it names one. */
export function withFleet(params: URLSearchParams, handler: (fleet: HeldFleet) => Answer): Promise<Response> {
  return answering(async () => {
    const held = await heldFleet()
    return held ? (otherScan(held.snapshot, params.get('scan')) ?? handler(held)) : noScan()
  })
}

/** For the `target` in the query, or the default one, and from its `scan` if it names one. */
export function withAssessment(params: URLSearchParams, handler: (context: ReadyContext) => Answer): Promise<Response> {
  return answering(async () => {
    const context = await pageContext(params)
    if (context.kind === 'bad-target') return failure(400, context.message)
    if (context.kind === 'empty') return noScan()
    return otherScan(context.snapshot, params.get('scan')) ?? handler(context)
  })
}

export function queryOf(request: Request): URLSearchParams {
  return new URL(request.url).searchParams
}

export async function parseBody<Body>(request: Request, schema: z.ZodType<Body>): Promise<Body> {
  const json: unknown = await request.json().catch(() => {
    throw new UserError('The body is not JSON.')
  })
  const result = schema.safeParse(json)
  if (result.success) return result.data
  throw new UserError(result.error.issues.map(({ message }) => message).join(' '))
}

/** Null on loopback, where nobody signs in. The server in front sets this header, and drops a client's own. */
export function userOf(request: Request): string | null {
  const encoded = request.headers.get('x-tfleet-user')
  return encoded && decodeURIComponent(encoded)
}

/** The name must be safe in a header as it is. */
export function attachment(fileName: string): Record<string, string> {
  return { 'content-disposition': `attachment; filename="${fileName}"` }
}
