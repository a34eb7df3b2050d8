import { listOf, plural } from '@/lib/common/text'
import { waysAround } from '@/lib/modules/unapplied-tag-jumps'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { formatRelease } from '@/lib/terraform/version'
import { type Draft, stateEvidence } from '../../rule'
import { splitByWaiver } from '../../waivers'
import type { BinaryRule } from '../upgrade'

export const strandedObjects: BinaryRule = {
  id: 'stranded-objects',
  title: 'The ordering bug before 1.2.6 can destroy objects',
  check({ view, profile, to }) {
    const using = [to, profile.releaseWithOrderingBug].find(
      (release) =>
        release && holds('misordersMoves', release) && view.replays.ofCurrentCode(profile, release)?.atRisk.length,
    )
    const atRisk = using && view.replays.ofCurrentCode(profile, using)?.atRisk
    if (!using || !atRisk) return []
    const stops = waysAround(view, profile, using)
    return splitByWaiver(profile, 'stranded-objects', atRisk).map((addresses): Draft => ({
      severity: using === to ? 'blocker' : 'warning',
      message: `${formatRelease(using)} can run its \`moved\` blocks in the wrong order, and so destroy ${plural(addresses.length, 'object')} at the next apply: ${listOf(addresses.map((address) => `\`${address}\``))}.`,
      remedy: `Do not apply this code with ${formatRelease(using)}. Move to 1.2.6 or later first.${stops ? ` Or: ${stops}.` : ''}`,
      addresses,
      evidence: stateEvidence(profile),
      fix: { kind: 'avoid-ordering-bug' },
    }))
  },
}
