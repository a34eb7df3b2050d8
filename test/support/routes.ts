import { readdirSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'

export interface Route {
  method: string
  /** As OpenAPI writes it, with `{name}`. */
  path: string
}

/** Every page and API route, found as Next finds them: by the files under app/. */
export function appRoutes(): Route[] {
  return readdirSync('app', { recursive: true, encoding: 'utf8' }).flatMap((file) => {
    const folders = dirname(file)
      .split('/')
      .filter((folder) => !/^(\.|\(.*\))$/.test(folder))
    const path = `/${folders.join('/')}`.replace(/\[(\w+)\]/g, '{$1}')
    if (basename(file) === 'page.tsx') return [{ method: 'GET', path }]
    if (basename(file) !== 'route.ts') return []
    const methods = readFileSync(join('app', file), 'utf8').match(
      /(?<=^export (async function|function|const) )[A-Z]+\b/gm,
    )
    return (methods ?? []).map((method) => ({ method, path }))
  })
}
