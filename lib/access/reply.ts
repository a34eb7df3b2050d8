import escapeHtml from 'escape-html'

/** An answer that the server gives itself, without asking the dashboard. */
export interface Reply {
  status: number
  headers: Record<string, string | string[]>
  body: string
}

export function jsonReply(status: number, body: object, headers: Reply['headers'] = {}): Reply {
  return { status, headers: { 'content-type': 'application/json', ...headers }, body: JSON.stringify(body) }
}

export function redirect(location: string, cookies: string[] = []): Reply {
  return { status: 303, headers: { location, 'set-cookie': cookies }, body: '' }
}

const PAGE_STYLE = 'color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif'

/** For a visitor who is not signed in, and so cannot load the dashboard's styles. */
export function signInPage(status: number, title: string, text: string, cookies: string[] = []): Reply {
  const body = `<!doctype html>
<html lang="en" style="${PAGE_STYLE}">
<title>${escapeHtml(title)} · tfleet</title>
<main style="max-width: 32rem; margin: 20vh auto">
<h1>${escapeHtml(title)}</h1>
<p>${escapeHtml(text)}</p>
<p><a href="/auth/login?choose=1">Sign in</a></p>
</main>
</html>
`
  return { status, headers: { 'content-type': 'text/html; charset=utf-8', 'set-cookie': cookies }, body }
}
