/** What Next hands a page as `searchParams`. */
export type RawParams = Record<string, string | string[] | undefined>

/** Null and '' remove a parameter. */
export type ParamChanges = Record<string, string | number | readonly string[] | null | undefined>

export function toSearchParams(raw: RawParams): URLSearchParams {
  return changeParams(new URLSearchParams(), raw)
}

export function changeParams(params: URLSearchParams, changes: ParamChanges): URLSearchParams {
  const changed = new URLSearchParams(params)
  for (const [name, values] of Object.entries(changes)) {
    changed.delete(name)
    for (const value of [values ?? []].flat()) if (value !== '') changed.append(name, String(value))
  }
  return changed
}

/** With '' as the path, the link stays on the page that holds it. */
export function hrefOf(path: string, changes: ParamChanges, params = new URLSearchParams()): string {
  const query = changeParams(params, changes).toString()
  return query ? `${path}?${query}` : path || '?'
}

export function stackHref(id: string): string {
  return `/stacks/${encodeURIComponent(id)}`
}

/** Carries the chosen target over to a link that names none. */
export function withTarget(href: string, target: string | null): string {
  const { search, hash, searchParams } = new URL(href, 'http://localhost')
  if (!target || searchParams.has('target')) return href
  const [path = ''] = href.split(/[?#]/)
  return hrefOf(path, { target }, new URLSearchParams(search)) + hash
}
