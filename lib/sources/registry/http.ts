import pRetry from 'p-retry'
import { certificateFault, TRUST_IN_NODE } from '@/lib/common/certificates'
import { UserError } from '@/lib/common/errors'
import type { Fetch } from '@/lib/common/proxy'
import { causeOf } from '../system-errors'

export interface HttpRequest {
  fetch: Fetch
  maxBytes: number
  timeoutMs: number
  /** Called for the URL and for each redirect. Throws to refuse it, and otherwise gives its Authorization header. */
  authorize(url: URL): string | null
}

export interface HttpAnswer {
  /** After redirects. */
  url: URL
  status: number
  headers: Headers
  body: Buffer
}

const MAX_REDIRECTS = 5
const ATTEMPTS = 3
const BACKOFF_MS = 250

class TryAgain extends Error {}

/** Messages name only the host, since a download URL is often signed. */
export async function httpGet(start: URL, request: HttpRequest): Promise<HttpAnswer> {
  let url = start
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const answer = await getWithRetries(url, request)
    const location = answer.status >= 300 && answer.status < 400 && answer.headers.get('location')
    if (!location) return answer
    url = webUrl(location, url)
  }
  throw new UserError(`${start.host} redirects more than ${MAX_REDIRECTS} times`)
}

export function webUrl(written: string, base?: URL): URL {
  const url = URL.canParse(written, base?.href) ? new URL(written, base) : null
  if (!url || !/^https?:$/.test(url.protocol)) throw new UserError('the registry gave an address that is not a web URL')
  return url
}

/** Only an answer of 429 or 5xx is asked for again. The last one is returned, for the caller to explain. */
function getWithRetries(url: URL, request: HttpRequest): Promise<HttpAnswer> {
  const get = async (attempt: number): Promise<HttpAnswer> => {
    const answer = await getOnce(url, request)
    if (attempt < ATTEMPTS && (answer.status === 429 || answer.status >= 500)) throw new TryAgain()
    return answer
  }
  return pRetry(get, {
    retries: ATTEMPTS - 1,
    minTimeout: BACKOFF_MS,
    shouldRetry: ({ error }) => error instanceof TryAgain,
  })
}

async function getOnce(url: URL, { fetch, authorize, maxBytes, timeoutMs }: HttpRequest): Promise<HttpAnswer> {
  const given = authorize(url)
  const signal = AbortSignal.timeout(timeoutMs)
  try {
    const authorization = given ?? (url.username && `Basic ${btoa(unescape(`${url.username}:${url.password}`))}`)
    const { status, headers, body } = await fetch(url.origin + url.pathname + url.search, {
      headers: authorization ? { authorization } : {},
      redirect: 'manual',
      signal,
    })
    return { url, status, headers, body: await readBounded(body, maxBytes, url) }
  } catch (error) {
    if (error instanceof UserError) throw error
    if (signal.aborted) throw new UserError(`${url.host} timed out after ${timeoutMs / 1000} s`)
    const cause = error instanceof Error && error.cause ? causeOf(error.cause) : 'the request failed'
    throw new UserError(`${url.host} cannot be reached: ${certificateFault(error, TRUST_IN_NODE) ?? cause}`)
  }
}

async function readBounded(body: ReadableStream<Uint8Array> | null, maxBytes: number, url: URL): Promise<Buffer> {
  const chunks: Uint8Array[] = []
  let size = 0
  const collect = (chunk: Uint8Array): void => {
    size += chunk.length
    if (size > maxBytes) throw new UserError(`${url.host} sent more than the limit of ${maxBytes / 1024 / 1024} MiB`)
    chunks.push(chunk)
  }
  await body?.pipeTo(new WritableStream({ write: collect }))
  return Buffer.concat(chunks)
}
