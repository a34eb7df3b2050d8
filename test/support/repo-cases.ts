import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Files } from './temporary'

interface Location {
  bucket: string
  key: string
}

interface ExpectedStack {
  path: string
  variant?: string
  backend: Location | null
  source: { url: string; subdir: string | null; ref: string | null } | null
  pinnedVersion: string | null
  pinSource?: string
  pinSpec?: string
  tool?: string
  modules?: { address: string; url: string; subdir: string | null; ref: string | null }[]
  unresolved?: string[]
}

export interface RepoCase {
  name: string
  files: Record<string, string>
  symlinks?: Record<string, string>
  expected: {
    stacks: ExpectedStack[]
    edges: [string, string][]
    reads?: (Location & { path: string; variant?: string })[]
    danglingEdges?: [string, string][]
  }
}

const FOLDER = join(import.meta.dirname, '../fixtures/repos')

export const REPO_CASES: RepoCase[] = readdirSync(FOLDER)
  .filter((name) => name.endsWith('.json'))
  .map((name) => JSON.parse(readFileSync(join(FOLDER, name), 'utf8')))

export function filesOfCase({ files, symlinks = {} }: RepoCase): Files {
  return { ...files, ...Object.fromEntries(Object.entries(symlinks).map(([path, link]) => [path, { link }])) }
}
