import { randomBytes } from 'node:crypto'
import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http'
import { type Admitted, guardFor, isSafe } from '@/lib/access/guard'
import { securityHeaders } from '@/lib/access/headers'
import { jsonReply, type Reply } from '@/lib/access/reply'
import { Revocations, type RevocationStore } from '@/lib/access/revocations'
import type { Access } from '@/lib/access/settings'
import { messageOf } from '@/lib/common/errors'
import type { Logger } from '@/lib/common/log'
import type { DashboardApp } from './dashboard-app'

export interface Backing {
  app: DashboardApp
  revocations: RevocationStore
  /** Null when it is ready. */
  whyNotReady(): Promise<string | null>
}

const MAX_BODY_BYTES = 64 * 1024
const BAD_ESCAPE = 'The path has a % that begins no valid escape. A percent sign itself is written %25.'

/** These tell nothing about the fleet, and are the only routes that anyone may call. */
export const PUBLIC_ROUTES = ['/api/health', '/api/ready']

/** Every request passes here. `backing` is null while the server starts. */
export function frontFor(access: Access, backing: () => Backing | null, log: Logger): RequestListener {
  const guard = guardFor(access, new Revocations(() => backing()?.revocations ?? null), log)
  const isSecure = access.kind !== 'loopback' && access.url.protocol === 'https:'

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const started = backing()
    const nonce = randomBytes(16).toString('base64')
    const headers = securityHeaders({ nonce, isSecure, isDevelopment: started?.app.isDevelopment ?? false })
    response.setHeaders(new Map(Object.entries(headers)))
    const url = request.url?.startsWith('/') ? URL.parse(`http://tfleet${request.url}`) : null
    if (!url) return send(response, jsonReply(400, { error: 'The request has no path.' }))
    if (!isWellEscaped(url.pathname)) return send(response, jsonReply(400, { error: BAD_ESCAPE }))
    if (PUBLIC_ROUTES.includes(url.pathname)) return send(response, await probe(url.pathname, started))

    const decision = await guard(request, url)
    if ('status' in decision) return send(response, decision)
    if (!started) return send(response, jsonReply(503, { error: 'tfleet is starting.' }, { 'retry-after': '2' }))
    const refusal = refuseBody(request)
    if (refusal) return send(response, refusal)
    if (url.pathname.startsWith('/api/')) response.setHeader('cache-control', 'no-store')
    if (!isSafe(request)) log.info({ method: request.method, path: url.pathname, user: decision.user }, 'action')
    setOwnHeaders(request, decision, {
      'x-nonce': nonce,
      'content-security-policy': headers['content-security-policy'],
    })
    await started.app.handle(request, response)
  }

  return (request, response) =>
    void answer(request, response).catch((error: unknown) => {
      log.error({ cause: messageOf(error) }, 'request failed')
      if (response.headersSent) response.destroy()
      else send(response, jsonReply(500, { error: 'The request failed. The cause is in the log.' }))
    })
}

function isWellEscaped(path: string): boolean {
  try {
    decodeURIComponent(path)
    return true
  } catch {
    return false
  }
}

async function probe(path: string, started: Backing | null): Promise<Reply> {
  const error = path === '/api/health' ? null : started ? await started.whyNotReady() : 'tfleet is starting.'
  return error ? jsonReply(503, { error }) : jsonReply(200, { status: 'ok' })
}

function refuseBody({ headers }: IncomingMessage): Reply | null {
  if (headers['transfer-encoding']) return jsonReply(411, { error: 'A body needs a Content-Length.' })
  const isTooLong = Number(headers['content-length'] ?? 0) > MAX_BODY_BYTES
  return isTooLong ? jsonReply(413, { error: `A body has at most ${MAX_BODY_BYTES / 1024} KiB.` }) : null
}

/** The dashboard believes these, so a client's own are replaced. Next takes its nonce from the request's policy. */
function setOwnHeaders(request: IncomingMessage, admitted: Admitted, more: Record<string, string | undefined>): void {
  request.headers = {
    ...Object.fromEntries(Object.entries(request.headers).filter(([name]) => !name.startsWith('x-tfleet-'))),
    ...more,
    ...(admitted.user && { 'x-tfleet-user': encodeURIComponent(admitted.user) }),
    ...(admitted.canSignOut && { 'x-tfleet-sign-out': '1' }),
  }
}

function send(response: ServerResponse, { status, headers, body }: Reply): void {
  response.writeHead(status, { 'cache-control': 'no-store', ...headers }).end(body)
}
