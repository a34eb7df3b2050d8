import { groupBy } from '@/lib/common/collections'
import type { Fleet, Stack } from '../model'
import type { Validation } from '../validation'

/**
 * Adds each stack's results to it. A result also holds for the same code in the same folder
 * under another id: a workspace is known only to a scan with the bucket, which `verify` does not need.
 */
export function withValidations(fleet: Fleet, results: readonly Validation[]): Fleet {
  if (results.length === 0) return fleet
  const byStack = groupBy(results, ({ stack }) => stack)
  const byCode = groupBy(results, ({ path, code }) => `${path} ${code}`)
  const withResults = (stack: Stack): Stack => {
    const { id, code } = stack
    const own = byStack.get(id) ?? []
    const isVerified = (other: Validation): boolean =>
      own.some(({ target, code }) => target === other.target && code === other.code)
    const shared = byCode.get(`${code?.path} ${code?.digest}`)?.filter((other) => !isVerified(other)) ?? []
    return code && own.length + shared.length > 0
      ? { ...stack, validations: [...(stack.validations ?? []), ...own, ...shared] }
      : stack
  }
  return { ...fleet, stacks: fleet.stacks.map(withResults) }
}
