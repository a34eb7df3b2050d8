import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'

/** By path: the content, `{ link }` for a symbolic link, or null to delete what is there. */
export type Files = Record<string, string | Uint8Array | { link: string } | null>

let parent: string | undefined

/** A new, empty folder that is removed when the process ends. */
export function temporaryDirectory(): string {
  parent ??= makeParent()
  return mkdtempSync(join(parent, 'case-'))
}

function makeParent(): string {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'tfleet-test-')))
  const remove = (): void => rmSync(directory, { recursive: true, force: true, maxRetries: 3 })
  process.once('exit', remove)
  // Vitest ends its workers with a signal, which skips exit handlers.
  process.once('SIGTERM', () => process.exit(143))
  return directory
}

/** Returns `root`. */
export function writeFiles(root: string, files: Files): string {
  for (const [path, content] of Object.entries(files)) {
    const location = join(root, path)
    if (content === null) {
      rmSync(location, { recursive: true, force: true })
      continue
    }
    mkdirSync(dirname(location), { recursive: true })
    if (typeof content === 'object' && 'link' in content) symlinkSync(content.link, location)
    else writeFileSync(location, content)
  }
  return root
}
