import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** Gives the Markdown of a page of the manual by its name, such as `rules`. Null if there is no such page. */
export type Docs = (page: string) => string | null

/** The name may come from a URL, so it is looked up in the folder's listing before it becomes a path. */
export function docsIn(directory: string): Docs {
  return (page) => {
    const file = readdirSync(/* turbopackIgnore: true */ directory).find((name) => name === `${page}.md`)
    return file ? readFileSync(join(/* turbopackIgnore: true */ directory, file), 'utf8') : null
  }
}
