import type { Block } from '@/lib/hcl/ast'
import type { ModuleNode } from '@/lib/terraform/module/tree'

const POSITIONS = new Set(['line', 'start', 'end'])

/**
 * Finds the runs of tags in which a module differs only in comments, layout and `terraform` blocks. Outlines hold
 * no expressions, so only this can show that a `count` which is not known stays what it is.
 */
export class SameCodeRuns {
  private readonly latest = new Map<string, { node: ModuleNode; since: string }>()

  /** Call for each tag in order. Returns the subfolders that continue a run, with its first tag. */
  add(tag: string, modules: { subdir: string; node: ModuleNode }[]): Record<string, string> {
    const continued: [string, string][] = []
    for (const { subdir, node } of modules) {
      const before = this.latest.get(subdir)
      const since = before && isSameCode(before.node, node) ? before.since : tag
      this.latest.set(subdir, { node, since })
      if (since !== tag) continued.push([subdir, since])
    }
    return Object.fromEntries(continued)
  }
}

export function isSameCode(a: ModuleNode | null, b: ModuleNode | null): boolean {
  // Equal calls of a module that was not read lead to the same code.
  if (!a || !b) return a === b
  if (a.contentKey === b.contentKey && !a.forTofu) return true
  return (
    [a, b].every(({ config }) => config.files.every(({ hcl }) => hcl.errors.length === 0)) &&
    isSameSyntax(declarationsOf(a), declarationsOf(b)) &&
    isSameCode(a.forTofu, b.forTofu) &&
    [...a.calls].every(([name, { node }]) => isSameCode(node, b.calls.get(name)?.node ?? null))
  )
}

function declarationsOf({ config }: ModuleNode): Block[] {
  return config.files.flatMap(({ hcl }) => hcl.body.blocks.filter(({ type }) => type !== 'terraform'))
}

/** Long operator chains nest deeply, so this does not recurse. */
function isSameSyntax(a: Block[], b: Block[]): boolean {
  const pending: [unknown, unknown][] = [[a, b]]
  for (let pair = pending.pop(); pair; pair = pending.pop()) {
    const [left, right] = pair
    if (left === right) continue
    if (!isNode(left) || !isNode(right)) return false
    const keys = Object.keys(left)
    if (keys.length !== Object.keys(right).length) return false
    for (const key of keys) if (left[key] !== right[key] && !POSITIONS.has(key)) pending.push([left[key], right[key]])
  }
  return true
}

function isNode(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null
}
