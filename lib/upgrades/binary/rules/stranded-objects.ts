import { listOf, plural } from '@/lib/common/text'
import { describeIntermediateTags } from '@/lib/modules/unapplied-tag-jumps'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { formatRelease } from '@/lib/terraform/version'
import { type FindingDraft, stateEvidence } from '../../rule'
import { splitByWaiver } from '../../waivers'
import type { BinaryRule } from '../upgrade'

export const strandedObjects: BinaryRule = {
  id: 'stranded-objects',
  title: 'A bug in moved blocks before 1.2.6 can destroy objects',
  check({ view, facts, to }) {
    const using = [to, facts.releaseWithOrderingBug].find(
      (release) =>
        release && holds('misordersMoves', release) && view.replays.ofCurrentCode(facts, release)?.atRisk.length,
    )
    const atRisk = using && view.replays.ofCurrentCode(facts, using)?.atRisk
    if (!using || !atRisk) return []
    const stops = describeIntermediateTags(view, facts, using)
    return splitByWaiver(facts, 'stranded-objects', atRisk).map((addresses): FindingDraft => ({
      severity: using === to ? 'blocker' : 'warning',
      message: `${formatRelease(using)} can run its \`moved\` blocks in the wrong order, and so destroy ${plural(addresses.length, 'object')} at the next apply: ${listOf(addresses.map((address) => `\`${address}\``))}.`,
      remedy: `Do not apply this code with ${formatRelease(using)}. Upgrade to 1.2.6 or later first.${stops ? ` Or: ${stops}.` : ''}`,
      addresses,
      evidence: stateEvidence(facts),
      fix: { kind: 'avoid-ordering-bug' },
    }))
  },
}
