import type { ModuleIndex } from '@/lib/analysis/module-index'
import { groupBy, required } from '@/lib/common/collections'
import { unreadModuleRemedy } from '@/lib/fleet/remedies'
import type { OutlineLink } from '@/lib/terraform/module/outline'
import { type FindingDraft, MAX_EVIDENCE, type Rule } from '../rule'

function remedyFor(link: OutlineLink, modules: ModuleIndex): string {
  return unreadModuleRemedy(link, !!modules.repos.get(link.repo ?? '')?.staleBecause)
}

export const unreadModule: Rule = {
  id: 'unread-module',
  title: 'A module could not be read',
  findsGaps: true,
  check({ view, code }) {
    const unread = code?.unreadModules().filter(({ link }) => !view.modules.lacksRef(link)) ?? []
    const byCause = groupBy(unread, ({ link: { repo, url, problem } }) => {
      const name = repo ?? url
      return `${name ? `The module \`${name}\`` : 'A module'} could not be read: ${problem?.replace(/\.$/, '')}.`
    })
    return [...byCause].map(([cause, calls]): FindingDraft => ({
      severity: 'gap',
      message: `${cause} It may contain a version constraint, a validation or a remote state read.`,
      remedy: remedyFor(required(calls[0]).link, view.modules),
      evidence: calls.slice(0, MAX_EVIDENCE).map(({ evidence }) => evidence),
    }))
  },
}
