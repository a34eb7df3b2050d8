type ApiAnswer<Body> = { body: Body | null; error: null } | { body: null; error: string }

/** Calls one of tfleet's own routes from the browser. A failure comes back as a sentence to show. */
export async function callApi<Body>(href: string, init?: RequestInit): Promise<ApiAnswer<Body>> {
  try {
    const response = await fetch(href, init)
    const isJson = response.headers.get('content-type')?.includes('json')
    const body = isJson ? ((await response.json()) as Body & { error?: string }) : null
    if (response.ok) return { body, error: null }
    return { body: null, error: body?.error ?? `The server answered with status ${response.status}.` }
  } catch {
    return { body: null, error: 'The server cannot be reached.' }
  }
}
