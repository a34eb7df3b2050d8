import { DEFAULT_WORKSPACE, foreignLocator, type ReadTarget, workspaceKey } from './location'

/** Takes from a recorded `terraform_remote_state` only what locates the state. Its config may also hold keys. */
export function recordedTarget(backend: unknown, workspace: unknown, setting: (name: string) => unknown): ReadTarget {
  const argument = (name: string): string | null => {
    const value = setting(name)
    return typeof value === 'string' ? value : null
  }
  const workspaceName = typeof workspace === 'string' && workspace ? workspace : DEFAULT_WORKSPACE
  if (typeof backend === 'string' && backend !== 's3') {
    return { kind: 'foreign', backend, locator: foreignLocator(backend, workspaceName, argument) }
  }
  const [bucket, key] = [argument('bucket'), argument('key')]
  if (bucket && key) {
    return { kind: 's3', bucket, key: workspaceKey(key, workspaceName, argument('workspace_key_prefix') ?? undefined) }
  }
  const reason = 'the state does not record the bucket and key of this read'
  return { kind: 'unresolved', bucket: bucket ? [bucket] : ['', ''], key: ['', key ?? ''], reason }
}

export function fieldOf(value: unknown, name: string): unknown {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>)[name] : undefined
}
