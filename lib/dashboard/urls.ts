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

/**
 * A link that stays on its page was made from the `shown` query. What it changes there is applied to the `intended` one,
 * which holds the clicks that are still on their way.
 */
export function resolveLink(
  href: string,
  shown: URLSearchParams,
  intended: URLSearchParams,
  target: string | null,
): string {
  if (!href.startsWith('?')) return withTarget(href, target)
  const { searchParams: linked, hash } = new URL(href, 'http://localhost')
  const isChanged = (name: string): boolean => linked.getAll(name).join('\n') !== shown.getAll(name).join('\n')
  const names = [...shown.keys(), ...linked.keys()].filter(isChanged)
  const changes = Object.fromEntries(names.map((name) => [name, linked.getAll(name)]))
  // A link that changes nothing goes back to what is shown.
  return hrefOf('', { ...changes, target }, names.length > 0 ? intended : shown) + hash
}

/** The plan page with the step open: of the current plan, unless `plan` names a migration. */
export function stepHref({ id, wave }: { id: string; wave: number }, plan: ParamChanges = {}): string {
  return `${hrefOf('/plan', { ...plan, wave, step: id })}#step`
}

/** The plan's releases, with this one open. */
export function backportHref({ repo, tag }: { repo: string; tag: string }): string {
  return `${hrefOf('/plan', { wave: 'releases', backport: `${repo}@${tag}` })}#backport`
}

export function stacksHref(filter: ParamChanges): string {
  return hrefOf('/stacks', filter)
}

/** `module` is a subfolder; '' is the repo's top, which a URL writes as `.`. */
export function tagsHref(repo: string, module: string | null = null): string {
  return hrefOf('/modules/tags', { repo, module: module === '' ? '.' : module })
}

export function compareHref(repo: string, module: string | null, from: string | null, to: string | null): string {
  return hrefOf('/modules/compare', { repo, module: module === '' ? '.' : module, from, to })
}

export function moduleParam(params: URLSearchParams): string | null {
  const module = params.get('module') || null
  return module === '.' ? '' : module
}

export function migrationHref(name: string): string {
  return `/api/v1/migrations/${encodeURIComponent(name)}`
}

/** Only lower-case letters, digits, dots and dashes, and a letter first, so that a command can name it as it is. */
export function migrationFile(name: string): string {
  return `${['plan', ...(name.toLowerCase().match(/[a-z\d]+(\.\d+)*/g) ?? [])].join('-')}.json`
}

/** A page of the manual, such as `rules`, or one of its sections. */
export function docsHref(page: string, anchor?: string): string {
  return `/docs/${page}${anchor ? `#${anchor}` : ''}`
}

/** The stacks that use one binary, provider or module. Its newest version, if one is known, becomes the target. */
export function upgradeHref(
  { kind, name, target }: { kind: string; name: string; target: string | null },
  changes: ParamChanges = {},
): string {
  return kind === 'provider'
    ? hrefOf('/providers', { provider: name, target, ...changes })
    : hrefOf('/upgrades', { kind, name, target, ...changes })
}
