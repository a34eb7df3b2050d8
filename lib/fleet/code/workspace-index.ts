import { append, cached, groupBy } from '@/lib/common/collections'
import type { StateLocation } from '@/lib/terraform/state/location'

/** Finds the workspaces of a backend among the listed objects, as `terraform workspace list` does. */
export class WorkspaceIndex {
  private readonly sortedKeys = new Map<string, string[]>()
  private readonly byPrefix = new Map<string, Map<string, string[]>>()

  constructor(objects: Iterable<StateLocation>) {
    for (const [bucket, inBucket] of groupBy(objects, (object) => object.bucket)) {
      this.sortedKeys.set(bucket, inBucket.map(({ key }) => key).sort())
    }
  }

  workspacesOf(bucket: string, prefix: string, key: string): string[] {
    return cached(this.byPrefix, `${bucket}/${prefix}`, () => this.index(bucket, prefix)).get(key) ?? []
  }

  private index(bucket: string, prefix: string): Map<string, string[]> {
    const keys = this.sortedKeys.get(bucket) ?? []
    const start = prefix && `${prefix.replace(/\/+$/, '')}/`
    const workspacesByKey = new Map<string, string[]>()
    for (let position = firstFrom(keys, start); keys[position]?.startsWith(start); position++) {
      const [, workspace, key] = /^([^/]+)\/(.+)$/s.exec(keys[position]?.slice(start.length) ?? '') ?? []
      if (workspace && key) append(workspacesByKey, key, workspace)
    }
    return workspacesByKey
  }
}

function firstFrom(sorted: string[], wanted: string): number {
  let [low, high] = [0, sorted.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if ((sorted[middle] ?? '') < wanted) low = middle + 1
    else high = middle
  }
  return low
}
