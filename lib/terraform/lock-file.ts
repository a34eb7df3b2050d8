import { attributeOf, blocksOf, literalText, type SyntaxProblem } from '@/lib/hcl/ast'
import { childPath, type FileTree } from './file-tree'
import { parseFile } from './module/files'
import { exactVersion, type Tool } from './version'

export const LOCK_FILE = '.terraform.lock.hcl'

/** `namespace/name` on either public registry, else the full address. */
export function providerName(source: string): string {
  const name = source
    .toLowerCase()
    .replace(/^registry\.(terraform\.io|opentofu\.org)\//, '')
    .replace(/^-\//, '')
  return name.includes('/') ? name : `hashicorp/${name}`
}

const TOFU_REGISTRY = 'registry.opentofu.org'

/** A lock file can hold one provider at two versions, one for each tool's registry. */
function lockKey(source: string): string {
  return source.toLowerCase().startsWith(`${TOFU_REGISTRY}/`) ? source.toLowerCase() : providerName(source)
}

/**
 * The entries that a tool uses, by `providerName`.
 * @param registryOf the registry that the code names for a provider, if it names one
 */
export function lockedFor(
  tool: Tool,
  entries: Record<string, string>,
  registryOf: (name: string) => string | undefined,
): Record<string, string> {
  const used = Object.entries(entries).flatMap(([key, version]) => {
    const name = providerName(key)
    const registry = registryOf(name)
    const isPublic = name.split('/').length === 2
    const wantsTofus = registry ? registry === TOFU_REGISTRY : tool === 'opentofu'
    return !isPublic || wantsTofus === key.startsWith(`${TOFU_REGISTRY}/`) ? [[name, version] as const] : []
  })
  return Object.fromEntries(used)
}

/** How a lock file names a provider. */
export function lockAddress(tool: Tool, name: string, registry?: string): string {
  const host = registry ?? (tool === 'opentofu' ? TOFU_REGISTRY : 'registry.terraform.io')
  return name.split('/').length === 2 ? `${host}/${name}` : name
}

/** The tool that wrote a lock file, if all of its public providers come from OpenTofu's registry. */
export function toolOfLockFile(entries: Record<string, string> | null): Tool | null {
  const keys = Object.keys(entries ?? {}).filter((key) => providerName(key).split('/').length === 2)
  return keys.length > 0 && keys.every((key) => key.startsWith(`${TOFU_REGISTRY}/`)) ? 'opentofu' : null
}

export interface LockFile {
  /** The locked version of each provider, or null when the folder has no lock file. `lockedFor` reads it. */
  providers: Record<string, string> | null
  problems: (SyntaxProblem & { file: string })[]
}

export function readLockFile(tree: FileTree, directory: string): LockFile {
  if (!tree.files(directory).includes(LOCK_FILE)) return { providers: null, problems: [] }
  const file = childPath(directory, LOCK_FILE)
  const { body, errors } = parseFile(file, tree.read(file))
  const locked = blocksOf(body, 'provider').flatMap(({ labels: [source], body: provider, line }) => {
    const version = exactVersion(literalText(attributeOf(provider, 'version')?.value) ?? '')
    if (source && version) return [[lockKey(source), version] as const]
    errors.push({ line, message: 'a provider block names no provider or no version' })
    return []
  })
  return { providers: Object.fromEntries(locked), problems: errors.slice(0, 1).map((error) => ({ file, ...error })) }
}
