import { listOf, plural } from '@/lib/common/text'
import { waysAround } from '../modules/ways-around'
import { type Rule, stateEvidence } from './rule'

export const pendingDestroy: Rule = {
  id: 'pending-destroy',
  title: 'Its current code would destroy objects',
  check({ view, profile, to }) {
    const using = [profile.versions.assumed ?? to, to].find(
      (release) => view.replays.ofCurrentCode(profile, release)?.destroyed.length,
    )
    const losses = using && view.replays.ofCurrentCode(profile, using)
    if (!using || !losses) return []
    const { destroyed, suggestions } = losses
    const stops = waysAround(view, profile, using)
    const blocks = suggestions
      .slice(0, 3)
      .map(({ module, block }) => `add to ${module || 'the root module'}: \`${block.replace(/\s+/g, ' ')}\``)
    const remedies = [
      stops && `${stops}.`,
      blocks.length > 0 ? `If they were renamed, ${blocks.join('; ')}.` : 'If they were renamed, add `moved` blocks.',
      'If it is meant, apply it before the upgrade.',
    ]
    return [
      {
        severity: 'warning',
        message: `Its next apply would destroy ${plural(destroyed.length, 'object')} that its code no longer declares: ${listOf(destroyed.map(({ address }) => `\`${address}\``))}.`,
        remedy: remedies.filter(Boolean).join(' '),
        evidence: stateEvidence(profile),
      },
    ]
  },
}
