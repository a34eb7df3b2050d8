type ApiAnswer<Body> = { body: Body | null; error: null } | { body: null; error: string; status: number | null }

/** Raised on the window for a 409, which can mean that the page's scan has been replaced. */
export const CONFLICT_EVENT = 'tfleet:conflict'

export const SESSION_ENDED = 'Your session has ended.'

/** Calls one of tfleet's own routes from the browser. A failure comes back as a sentence to show. */
export function callApi<Body>(href: string, init?: RequestInit): Promise<ApiAnswer<Body>> {
  return call(href, init, jsonOf<Body>)
}

export function fetchFile(href: string): Promise<ApiAnswer<File>> {
  return call(href, undefined, async (response) => {
    const [, name = 'download'] = /filename="(.*)"/.exec(response.headers.get('content-disposition') ?? '') ?? []
    return new File([await response.blob()], name)
  })
}

async function jsonOf<Body>(response: Response): Promise<Body | null> {
  return response.headers.get('content-type')?.includes('json') ? ((await response.json()) as Body) : null
}

async function call<Body>(
  href: string,
  init: RequestInit | undefined,
  read: (response: Response) => Promise<Body | null>,
): Promise<ApiAnswer<Body>> {
  try {
    const response = await fetch(href, { ...init, redirect: 'manual' })
    const { ok, status } = response
    if (ok) return { body: await read(response), error: null }
    // No route redirects, but a proxy that signs users in does.
    if (status === 401 || response.type === 'opaqueredirect') return { body: null, error: SESSION_ENDED, status: 401 }
    if (status === 409) dispatchEvent(new Event(CONFLICT_EVENT))
    const error = (await jsonOf<{ error?: string }>(response))?.error
    return { body: null, error: error ?? `The server answered with status ${status}.`, status }
  } catch {
    return { body: null, error: 'The server cannot be reached.', status: null }
  }
}
