import { listOf } from '@/lib/common/text'
import { matchesAny } from '@/lib/config/globs'
import { locationUrl } from '@/lib/terraform/state/location'
import type { FleetView } from './fleet-view'
import { isSelected } from './selection'

/**
 * One notice for each setting of tfleet.yaml with an entry that matches nothing. A slip in a name would otherwise
 * move a frozen stack, or hide a reader, without a word.
 */
export function idlePolicyNotices({ policy, fleet: { stacks }, profiles }: FleetView): string[] {
  const { plan, attestations, environments, partners } = policy
  const noStack = (globs: string[]): string[] =>
    globs.filter((glob) => !stacks.some((stack) => isSelected([glob], stack)))
  const noState = (globs: string[]): string[] =>
    globs.filter((glob) => !stacks.some(({ location }) => location && matchesAny([glob], locationUrl(location))))
  const noEnvironment = (names: string[]): string[] =>
    names.filter((name) => !profiles.some(({ environment }) => environment === name))

  const settings: [setting: string, idle: string[]][] = [
    ...partners.map(({ name, reads }): [string, string[]] => [`the reads of the partner \`${name}\``, noState(reads)]),
    ['`unknown_readers`', noState(policy.unknown_readers)],
    ['`attestations`', noStack(attestations.flatMap((attestation) => attestation.stacks))],
    ['`environments`', noStack(Object.values(environments).flat())],
    ['`plan.holds`', noStack(plan.holds.flatMap((hold) => hold.stacks))],
    ['`plan.scope`', noStack(plan.scope ?? [])],
    ['`plan.environment_order`', noEnvironment(plan.environment_order)],
  ]
  return settings
    .filter(([, idle]) => idle.length > 0)
    .map(
      ([setting, idle]) =>
        `Nothing that was scanned matches ${listOf(idle.map((entry) => `\`${entry}\``))}, under ${setting} in tfleet.yaml.`,
    )
}
