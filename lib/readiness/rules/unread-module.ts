import { groupBy } from '@/lib/common/collections'
import { REMEDIES } from '@/lib/fleet/remedies'
import { type Draft, MAX_EVIDENCE, type Rule } from './rule'

export const unreadModule: Rule = {
  id: 'unread-module',
  title: 'A module could not be read',
  check({ code }) {
    const byCause = groupBy(code?.unreadModules() ?? [], ({ link: { repo, url, problem } }) => {
      const name = repo ?? url
      return `${name ? `The module \`${name}\`` : 'A module'} could not be read: ${problem?.replace(/\.$/, '')}.`
    })
    return [...byCause].map(([cause, calls]): Draft => ({
      severity: 'gap',
      message: `${cause} It may hold a constraint, a validation or a read.`,
      remedy: calls[0]?.link.kind === 'unknown' ? REMEDIES.unreadableCode : REMEDIES.unreadModule,
      evidence: calls.slice(0, MAX_EVIDENCE).map(({ evidence }) => evidence),
    }))
  },
}
