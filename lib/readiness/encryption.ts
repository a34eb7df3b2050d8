import type { StateTraits } from '@/lib/terraform/compatibility/state-reads'
import type { Reader } from './profile'

/** Without an `encryption` block, the key can come only from `TF_ENCRYPTION`, which no scan sees. */
export function mayLackKey({ profile }: Reader, state: StateTraits): boolean {
  if (!state.triggers.includes('encrypted')) return false
  const features = profile?.codeFor('opentofu')?.all('features') ?? []
  return !features.some(({ feature }) => feature === 'encryption')
}
