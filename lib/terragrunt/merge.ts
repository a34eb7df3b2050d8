import { unique } from '@/lib/common/collections'
import { HclObject, Unknown, type Value } from '@/lib/hcl/values'

/** Merges maps, the child winning. A deep merge also merges nested maps and concatenates lists. */
export function mergeValues(parent: Value | undefined, child: Value | undefined, deep: boolean): Value {
  if (parent === undefined || child === undefined) return child ?? parent ?? null
  if (child instanceof Unknown) return child
  if (deep && Array.isArray(parent) && Array.isArray(child)) return [...parent, ...child]
  if (!(child instanceof HclObject)) return deep && Array.isArray(child) && parent instanceof Unknown ? parent : child
  const base = parent instanceof Unknown ? new HclObject([], parent) : parent
  if (!(base instanceof HclObject)) return child
  const entries = unique([...base.keys(), ...child.keys()]).map((key) => {
    const merged = (): Value => {
      const own = child.get(key)
      if (own === undefined) return base.get(key) ?? null
      return deep ? mergeValues(base.get(key), own, true) : own
    }
    return [key, merged] as const
  })
  return new HclObject(entries, child.missing ?? base.missing)
}
