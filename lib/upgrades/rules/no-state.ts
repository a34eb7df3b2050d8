import { inRepo } from '@/lib/fleet/evidence'
import type { SourceStatus, Stack, StackCode } from '@/lib/fleet/model'
import { REMEDIES, unresolvedBackendRemedy, unscannedStateRemedy } from '@/lib/fleet/remedies'
import type { FindingDraft, Rule } from '../rule'

function explain(
  { missingState }: Stack,
  { backend }: StackCode,
  sources: SourceStatus[],
): Pick<FindingDraft, 'message' | 'remedy'> {
  if (backend.kind === 'unresolved')
    return {
      message: `Its state’s location is not known: ${backend.reason}.`,
      remedy: unresolvedBackendRemedy(backend.reason),
    }
  if (backend.kind === 'foreign') {
    return {
      message: `Its state is on the ${backend.backend} backend, which is not scanned.`,
      remedy: 'Check its version and provider addresses by hand, and then waive this finding.',
    }
  }
  if (missingState === 'absent')
    return { message: 'The bucket has no state at the key in its backend configuration.', remedy: REMEDIES.absentState }
  return {
    message: `Its state is in \`${backend.bucket}\`, outside what was scanned.`,
    remedy: unscannedStateRemedy(backend, sources),
  }
}

export const noState: Rule = {
  id: 'no-state',
  title: 'The state was not found',
  findsGaps: true,
  check({ view, facts: { stack } }) {
    if (stack.state || !stack.code) return []
    const { message, remedy } = explain(stack, stack.code, view.fleet.sources)
    const evidence = [inRepo(stack.code.repo, stack.code.backend)]
    if (view.hasBucket) return [{ severity: 'gap', message, remedy, evidence }]
    // With one message for all, the cause is said once however many stacks it touches.
    const cause = stack.location ? remedy : `${message} ${remedy}`
    return [
      {
        severity: 'gap',
        message: 'No bucket was scanned, so its reads and destroys were not checked.',
        remedy: cause,
        evidence,
      },
    ]
  },
}
