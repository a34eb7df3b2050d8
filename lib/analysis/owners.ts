import { cached, unique } from '@/lib/common/collections'
import type { Stack } from '@/lib/fleet/model'

/** Git hosts ignore case in the names of users and teams. Each owner keeps the spelling that the fleet has first. */
export function ownersByStack(stacks: readonly Stack[]): Map<string, string[]> {
  const spellings = new Map<string, string>()
  const spell = (owner: string): string => cached(spellings, owner.toLowerCase(), () => owner)
  return new Map(stacks.map(({ id, code }) => [id, unique(code?.owners.map(spell) ?? [])]))
}
