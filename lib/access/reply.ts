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

/**
 * For a visitor who is not signed in, and so cannot load the dashboard's styles.
 * @param options.next where signing in is to lead
 */
export function signInPage(
  status: number,
  title: string,
  text: string,
  { cookies = [], next }: { cookies?: string[]; next?: string } = {},
): Reply {
  const href = `/auth/login?${new URLSearchParams({ choose: '1', ...(next && { next }) })}`
  return page(status, title, text, { href, label: 'Sign in' }, { 'set-cookie': cookies })
}

/** Not a redirect: after a form, the content security policy lets none lead to another site. */
export function leavingPage({ href }: URL, cookies: string[]): Reply {
  const text = 'You have signed out of tfleet. Your identity provider signs you out next.'
  return page(
    200,
    'Signed out',
    text,
    { href, label: 'Continue' },
    { 'set-cookie': cookies, refresh: `0; url=${href}` },
  )
}

function page(
  status: number,
  title: string,
  text: string,
  link: { href: string; label: string },
  headers: Reply['headers'],
): Reply {
  const body = `<!doctype html>
<html lang="en" style="${PAGE_STYLE}">
<title>${escapeHtml(title)} · tfleet</title>
<main style="max-width: 32rem; margin: 20vh auto">
<h1>${escapeHtml(title)}</h1>
<p>${escapeHtml(text)}</p>
<p><a href="${escapeHtml(link.href)}">${link.label}</a></p>
</main>
</html>
`
  return { status, headers: { 'content-type': 'text/html; charset=utf-8', ...headers }, body }
}
