import { posix } from 'node:path'

export interface StateLocation {
  bucket: string
  key: string
}

export const DEFAULT_WORKSPACE = 'default'
export const DEFAULT_WORKSPACE_PREFIX = 'env:'

export function locationUrl({ bucket, key }: StateLocation): string {
  return `s3://${bucket}/${key}`
}

/** The S3 backend puts the prefix and the workspace before the key, for all but the default workspace. */
export function workspaceKey(key: string, workspace: string, prefix: string = DEFAULT_WORKSPACE_PREFIX): string {
  return workspace === DEFAULT_WORKSPACE ? key : posix.join(prefix, workspace, key)
}

/** The arguments that say where a state lies, for backends that are not scanned. None of them is a credential. */
const LOCATING_ARGUMENTS = new Map([
  ['gcs', ['bucket', 'prefix']],
  ['azurerm', ['storage_account_name', 'container_name', 'key']],
  ['consul', ['path']],
  ['oss', ['bucket', 'key']],
  ['cos', ['bucket', 'key']],
  ['remote', ['organization', 'workspaces.name']],
])

/** Empty for a backend whose states tfleet cannot tell apart. */
export function locatingArguments(type: string): readonly string[] {
  return type === 's3' ? ['bucket', 'key'] : (LOCATING_ARGUMENTS.get(type) ?? [])
}

/** Names a state on another backend, so that a read of it can still be joined to its code. */
export function foreignLocator(
  type: string,
  workspace: string,
  argument: (name: string) => string | null,
): string | null {
  const backend = type === 'cloud' ? 'remote' : type
  const values = LOCATING_ARGUMENTS.get(backend)?.map(argument)
  if (!values || values.includes(null)) return null
  return `${backend}://${values.join('/')}${workspace === DEFAULT_WORKSPACE ? '' : `#${workspace}`}`
}

/** Where a `terraform_remote_state` points. */
export type ReadTarget =
  | ({ kind: 's3' } & StateLocation)
  /** Where `locator` is null, `knownParts` lists the known pieces of what would follow its `://`. */
  | { kind: 'foreign'; backend: string; locator: string | null; knownParts?: readonly string[] }
  /** `bucket` and `key` list the known pieces, with unknown text between them. */
  | { kind: 'unresolved'; bucket: readonly string[]; key: readonly string[]; reason: string }
