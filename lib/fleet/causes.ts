/** A value that code needs and that tfleet.yaml can give, by the key under which it goes there. */
export interface MissingInput {
  setting: 'env' | 'vars' | 'backend'
  name: string
}

/** Why something could not be worked out, as far as that decides what a user can do about it. */
export type Cause =
  | { kind: 'missing-input'; input: MissingInput }
  | { kind: 'missing-file'; file: string | null }
  | { kind: 'outside-scan' | 'broken-file' | 'limit' | 'unread-module' | 'not-evaluated' | 'other' }

const INPUTS: [MissingInput['setting'], RegExp][] = [
  ['vars', /\bvar\.([\p{L}\p{N}_-]+) has no value/u],
  ['env', /the environment variable (\S+) is not set/],
  ['backend', /the backend names no (bucket|key)/],
]

const KINDS = [
  ['outside-scan', /outside the scanned repo|not in the scanned folder/],
  ['limit', /\blimit of\b/],
  ['unread-module', /(module\.\S+|its source) could not be read/],
  ['broken-file', /^[^:]+:\d+: /],
  ['not-evaluated', /is never run|not evaluated|\bdepends on /],
] as const

/** Reasons are stored as text, also by earlier releases, so this is the one place that reads them. */
export function causeOfReason(reason: string): Cause {
  for (const [setting, pattern] of INPUTS) {
    const name = pattern.exec(reason)?.[1]
    if (name) return { kind: 'missing-input', input: { setting, name } }
  }
  const missing = /(?:^|: )([^:]+) does not exist$|no parent folder has (.+)$/.exec(reason)
  if (missing) {
    const file = missing[1] ?? missing[2] ?? ''
    return { kind: 'missing-file', file: /^(a|the|its) (file|folder)\b/.test(file) ? null : file }
  }
  return { kind: KINDS.find(([, pattern]) => pattern.test(reason))?.[0] ?? 'other' }
}

export function describeInput({ setting, name }: MissingInput): string {
  if (setting === 'backend') return `the backend's ${name}`
  return setting === 'vars' ? `var.${name}` : name
}
