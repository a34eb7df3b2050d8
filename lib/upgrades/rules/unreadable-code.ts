import { inRepo } from '@/lib/fleet/evidence'
import { unreadableCodeRemedy } from '@/lib/fleet/remedies'
import { type FindingDraft, MAX_EVIDENCE, type Rule } from '../rule'

export const unreadableCode: Rule = {
  id: 'unreadable-code',
  title: 'Some of the code could not be read',
  findsGaps: true,
  check({ code }) {
    if (!code) return []
    const { repo, problems } = code.code
    const faults = [
      ...problems.map((problem) => ({ ...problem, evidence: inRepo(repo, problem) })),
      ...code.all('errors'),
    ]
    return faults.slice(0, MAX_EVIDENCE).map(({ message, evidence }): FindingDraft => ({
      severity: 'gap',
      message: `\`${evidence.file}\` could not be read in full: ${message}.`,
      remedy: unreadableCodeRemedy(message),
      evidence: [evidence],
    }))
  },
}
