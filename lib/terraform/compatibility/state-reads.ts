import { compareVersions, type Release } from '../version'
import { holds } from './boundaries'
import { KNOWN_RELEASES } from './releases'

/** What in a state can make a reader fail. */
export type Trigger = 'check' | 'var' | 'ephemeral' | 'encrypted' | 'unconvertible'

export const TRIGGERS: readonly Trigger[] = ['check', 'var', 'ephemeral', 'encrypted', 'unconvertible']

/** All that decides who can read a state. */
export interface StateDescription {
  format: 3 | 4
  /** The `terraform_version` in it. Encrypted state has none. */
  writtenBy: string | null
  triggers: readonly Trigger[]
}

/** Why a read fails. Each is also the anchor of its section in docs/compatibility.md. */
export type ReadRule =
  | 'state-format'
  | 'newer-version'
  | 'check-results'
  | 'validation-results'
  | 'ephemeral-results'
  | 'encryption'
  | 'unconvertible-state'

/**
 * `output` is `terraform output`, and `own` a plan on the stack itself. Each rejects more states than the one before.
 */
export type ReadMethod = 'remote-state' | 'output' | 'own'

const CHECKS_WRITER_WHEN = {
  'remote-state': 'failsOnNewerWriter',
  output: 'refusesNewerOutputs',
  own: 'refusesNewerState',
} as const

export const READ_RULES: Record<ReadRule, { cause: string; error: string }> = {
  'state-format': { cause: 'state format 4', error: 'does not support state version 4' },
  'newer-version': { cause: 'a newer terraform_version', error: 'state snapshot was created by a newer Terraform' },
  'check-results': { cause: 'the results of check blocks', error: 'unsupported checkable object kind "check"' },
  'validation-results': {
    cause: 'the results of variable validations',
    error: 'unsupported checkable object kind "var"',
  },
  'ephemeral-results': { cause: 'the results of conditions on ephemeral resources', error: 'Invalid address' },
  encryption: { cause: "OpenTofu's encryption", error: 'Unsupported state file format' },
  'unconvertible-state': {
    cause: 'a module name or provider alias from 0.11 that is not an identifier',
    error: 'invalid provider config reference, or invalid module path',
  },
}

export const TRIGGER_OF_RULE: Partial<Record<ReadRule, Trigger>> = {
  'check-results': 'check',
  'validation-results': 'var',
  'ephemeral-results': 'ephemeral',
  encryption: 'encrypted',
  'unconvertible-state': 'unconvertible',
}

/** Why the read fails, or null. An OpenTofu reader of encrypted state is taken to have the key. */
export function readFailure(
  reader: Release,
  state: StateDescription,
  method: ReadMethod = 'remote-state',
): ReadRule | null {
  const { triggers } = state
  if (triggers.includes('encrypted') && !holds('decrypts', reader)) return 'encryption'
  if (state.format === 4 && holds('failsOnFormat4', reader)) return 'state-format'
  if (state.format === 3 && triggers.includes('unconvertible') && holds('convertsFormat3', reader))
    return 'unconvertible-state'
  const checksWriter = holds(CHECKS_WRITER_WHEN[method], reader)
  if (checksWriter && state.writtenBy && compareVersions(state.writtenBy, reader.version) > 0) return 'newer-version'
  if (triggers.includes('ephemeral') && holds('failsOnEphemeral', reader)) return 'ephemeral-results'
  if (triggers.includes('var') && holds('failsOnValidation', reader)) return 'validation-results'
  if (triggers.includes('check') && holds('failsOnCheck', reader)) return 'check-results'
  return null
}

const WRITTEN_WHEN = {
  check: 'writesCheck',
  var: 'writesValidation',
  ephemeral: 'writesEphemeral',
  encrypted: 'decrypts',
  unconvertible: 'writesFormat3',
} as const

/** The state that a release writes from code that has these triggers. */
export function stateWrittenWith(writer: Release, inCode: Iterable<Trigger>): StateDescription {
  const present = new Set(inCode)
  return {
    format: holds('writesFormat4', writer) ? 4 : 3,
    writtenBy: writer.version,
    triggers: TRIGGERS.filter((trigger) => present.has(trigger) && holds(WRITTEN_WHEN[trigger], writer)),
  }
}

/** The smallest upgrade after which the reader can read the state. */
export function smallestReader(reader: Release, state: StateDescription, method?: ReadMethod): Release | null {
  const later = KNOWN_RELEASES[reader.tool].filter(({ version }) => compareVersions(version, reader.version) > 0)
  return [...later, ...KNOWN_RELEASES.opentofu].find((candidate) => !readFailure(candidate, state, method)) ?? null
}

/** The known releases that pass a test, as ranges for people: "1.3.0–1.3.9, 1.5.7 and later". */
export function describeReleases(test: (release: Release) => boolean): string[] {
  return Object.values(KNOWN_RELEASES).flatMap((known) => {
    const ranges: string[] = []
    let first: Release | null = null
    for (const [index, candidate] of known.entries()) {
      if (!test(candidate)) continue
      first ??= candidate
      const next = known[index + 1]
      if (next && test(next)) continue
      const start = `${first.tool === 'opentofu' ? 'OpenTofu ' : ''}${first.version}`
      if (!next) ranges.push(`${start} and later`)
      else ranges.push(first === candidate ? start : `${start}–${candidate.version}`)
      first = null
    }
    return ranges
  })
}

/** Splits a message around the cause of a failed read that it names, so that the cause can link to its explanation. */
export function splitAtCause(message: string): { before: string; rule: ReadRule; after: string } | null {
  // Text between backticks is a user's name, whatever it says.
  const words = message.replace(/`[^`]*`/g, (name) => ' '.repeat(name.length))
  for (const [rule, { cause }] of Object.entries(READ_RULES)) {
    const at = words.indexOf(cause)
    if (at >= 0)
      return { before: message.slice(0, at), rule: rule as ReadRule, after: message.slice(at + cause.length) }
  }
  return null
}
