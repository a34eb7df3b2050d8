import { attributeOf, blocksOf, literalText } from '@/lib/hcl/ast'
import { parseHcl } from '@/lib/hcl/parse'
import { childPath, type FileTree } from './file-tree'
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

/** The locked version of each provider, or null when the folder has no lock file. */
export function readLockFile(tree: FileTree, directory: string): Record<string, string> | null {
  if (!tree.files(directory).includes(LOCK_FILE)) return null
  const { body } = parseHcl(tree.read(childPath(directory, LOCK_FILE)).text ?? '')
  const locked = blocksOf(body, 'provider').flatMap(({ labels: [source], body: provider }) => {
    const version = exactVersion(literalText(attributeOf(provider, 'version')?.value) ?? '')
    return source && version ? [[providerName(source), version] as const] : []
  })
  return Object.fromEntries(locked)
}
