import { groupBy, required } from '@/lib/common/collections'
import { type Draft, MAX_EVIDENCE } from '../rule'
import type { BinaryRule } from './rule'

export const missingRef: BinaryRule = {
  id: 'missing-ref',
  title: 'A module’s ref does not exist',
  check({ view, code }) {
    const calls = code?.unreadModules().filter(({ link }) => view.modules.lacksRef(link)) ?? []
    return [...groupBy(calls, ({ link }) => `${link.repo}\n${link.ref}`).values()].map((same): Draft => {
      const { repo, ref, problem } = required(same[0]).link
      return {
        severity: 'blocker',
        message: `\`init\` cannot install the module \`${repo}\`: ${problem?.replace(/\.$/, '')}.`,
        remedy: 'Name a ref that exists, or release this one.',
        evidence: same.slice(0, MAX_EVIDENCE).map(({ evidence }) => evidence),
        fix: { title: `Release \`${ref}\` of \`${repo}\`, or use another ref`, stack: null },
      }
    })
  },
}
