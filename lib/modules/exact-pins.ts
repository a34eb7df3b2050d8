import type { FleetView } from '@/lib/analysis/fleet-view'
import { cached, compareText } from '@/lib/common/collections'
import type { FileEvidence } from '@/lib/fleet/model'
import { pinnedBy } from '@/lib/terraform/constraint'

/** A shared module that requires exactly one version, which forces all its callers to upgrade together. */
export interface ExactPin {
  repo: string
  version: string
  refs: string[]
  stacks: string[]
  example: FileEvidence
}

export const EXACT_PIN_ADVICE =
  'Give shared modules a range, such as `>= 0.12.17`, and pin the exact version in the live repo. Each stack can then be upgraded on its own, with no module release.'

export function exactPins({ stackFacts }: FleetView): ExactPin[] {
  const pins = new Map<
    string,
    Pick<ExactPin, 'repo' | 'version' | 'example'> & Record<'refs' | 'stacks', Set<string>>
  >()
  for (const { id, code } of stackFacts) {
    for (const { text, evidence } of code?.all('constraints') ?? []) {
      const version = evidence.module && pinnedBy(text)
      if (!version) continue
      const pin = cached(pins, `${evidence.repo} ${version}`, () => ({
        repo: evidence.repo,
        version,
        example: evidence,
        refs: new Set<string>(),
        stacks: new Set<string>(),
      }))
      pin.refs.add(evidence.module?.ref ?? 'HEAD')
      pin.stacks.add(id)
    }
  }
  return [...pins.values()]
    .map((pin) => ({ ...pin, refs: [...pin.refs], stacks: [...pin.stacks] }))
    .sort((a, b) => b.stacks.length - a.stacks.length || compareText(a.repo, b.repo))
}
