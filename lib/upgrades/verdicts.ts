export type Severity = 'blocker' | 'gap' | 'warning' | 'note'
export type Verdict = 'done' | 'blocked' | 'needs-work' | 'unverified' | 'ready'

export const SEVERITIES: readonly Severity[] = ['blocker', 'gap', 'warning', 'note']
/** From the furthest from the target to the nearest. */
export const VERDICTS: readonly Verdict[] = ['blocked', 'needs-work', 'unverified', 'ready', 'done']

/** The one definition of each verdict, for every kind of target. A test holds the table in docs/rules.md to it. */
export const VERDICT_MEANINGS: Record<Verdict, string> = {
  blocked: 'Another stack must change first. After this upgrade, one of the two could not read the other’s state.',
  'needs-work': 'The stack must change first. Its code, modules or state need a fix, or an intermediate upgrade.',
  unverified: 'Evidence is missing. No blocker was found, but what tfleet could not check may hide one.',
  ready: 'No blocker was found. Change the version to the target, then plan and apply.',
  done: 'Already upgraded. The stack uses the target or a later version, and has no blocker on that version.',
}

/** The first sentence of the meaning, without its full stop, for a label. */
export function verdictSummary(verdict: Verdict): string {
  const meaning = VERDICT_MEANINGS[verdict]
  return meaning.slice(0, meaning.indexOf('.'))
}

/** For `ready` as a `codeVerdict`, which is no reason to apply yet. */
export const READY_CODE_MEANING = 'Its code has no blocker and no gap. Its state has not been checked.'
