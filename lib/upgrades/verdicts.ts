export type Severity = 'blocker' | 'gap' | 'warning' | 'note'
export type Verdict = 'done' | 'blocked' | 'needs-work' | 'unverified' | 'ready'

export const SEVERITIES: readonly Severity[] = ['blocker', 'gap', 'warning', 'note']
/** From the furthest from the target to the nearest. */
export const VERDICTS: readonly Verdict[] = ['blocked', 'needs-work', 'unverified', 'ready', 'done']

export const VERDICT_MEANINGS: Record<Verdict, string> = {
  blocked: 'The move would break a read, by it or of it: another stack goes first.',
  'needs-work': 'Its own code, modules or state must change first, or it needs an intermediate stop.',
  unverified: 'No blocker was found, but missing evidence could hide one.',
  ready: 'Change the pin and apply.',
  done: 'It runs the target or a later version, with no blocker there.',
}
