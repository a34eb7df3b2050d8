import { attributeOf, blocksOf, literalText, type SyntaxProblem } from '@/lib/hcl/ast'
import { childPath, type FileTree } from './file-tree'
import { parseFile } from './module/files'
import { exactVersion } from './version'

const LOCK_FILE = '.terraform.lock.hcl'

/** `namespace/name` on either public registry, else the full address. */
export function providerName(source: string): string {
  const name = source
    .toLowerCase()
    .replace(/^registry\.(terraform\.io|opentofu\.org)\//, '')
    .replace(/^-\//, '')
  return name.includes('/') ? name : `hashicorp/${name}`
}

export interface LockFile {
  /** The locked version of each provider, or null when the folder has no lock file. */
  providers: Record<string, string> | null
  problems: (SyntaxProblem & { file: string })[]
}

export function readLockFile(tree: FileTree, directory: string): LockFile {
  if (!tree.files(directory).includes(LOCK_FILE)) return { providers: null, problems: [] }
  const file = childPath(directory, LOCK_FILE)
  const { body, errors } = parseFile(file, tree.read(file))
  const locked = blocksOf(body, 'provider').flatMap(({ labels: [source], body: provider, line }) => {
    const version = exactVersion(literalText(attributeOf(provider, 'version')?.value) ?? '')
    if (source && version) return [[providerName(source), version] as const]
    errors.push({ line, message: 'a provider block names no provider or no version' })
    return []
  })
  return { providers: Object.fromEntries(locked), problems: errors.slice(0, 1).map((error) => ({ file, ...error })) }
}
