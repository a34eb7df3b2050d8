import { once } from 'node:events'
import { type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http'
import { text } from 'node:stream/consumers'

export interface Call {
  method?: string
  headers?: OutgoingHttpHeaders
  body?: string
}

/** Unlike `fetch`, it sends the path and every header as they are given, and follows no redirect. */
export async function call(url: string, path: string, { method, headers, body }: Call = {}) {
  const sent = request(url, { path, method, headers, agent: false }).end(body)
  const [response] = (await once(sent, 'response')) as [IncomingMessage]
  return { status: response.statusCode, headers: response.headers, body: await text(response) }
}
