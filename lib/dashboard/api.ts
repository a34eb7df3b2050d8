import type { z } from 'zod'
import { UserError } from '@/lib/common/errors'
import { causeOfQueryFault } from '@/lib/store/client'
import { type PageContext, pageContext } from './context'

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

/** For the target in the request's query, or the default one. */
export function withAssessment(request: Request, handler: (context: ReadyContext) => Answer): Promise<Response> {
  return withTarget(new URL(request.url).searchParams.get('target'), handler)
}

export function withTarget(target: string | null, handler: (context: ReadyContext) => Answer): Promise<Response> {
  return answering(async () => {
    const context = await pageContext(new URLSearchParams(target ? { target } : {}))
    if (context.kind === 'bad-target') return failure(400, context.message)
    return context.kind === 'empty' ? failure(503, 'No scan has finished yet.') : handler(context)
  })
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
