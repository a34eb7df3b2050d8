import { compareVersions, type Release } from '../version'
import { holds } from './boundaries'
import { KNOWN_RELEASES } from './releases'

/** What in a state can make a reader fail. */
export type Trigger = 'check' | 'var' | 'ephemeral' | 'encrypted'

export const TRIGGERS: readonly Trigger[] = ['check', 'var', 'ephemeral', 'encrypted']

/** All that decides who can read a state. */
export interface StateDescription {
  format: 3 | 4
  /** The `terraform_version` in it. Encrypted state has none. */
  writtenBy: string | null
  triggers: readonly Trigger[]
}

export type ReadRule = 'R1' | 'R2' | 'R3' | 'R4' | 'R5' | 'R6'

/** `output` is `terraform output`, and `own` a plan on the stack itself. Each is stricter than the one before. */
export type ReadMethod = 'remote-state' | 'output' | 'own'

const CHECKS_STAMP_WHEN = {
  'remote-state': 'failsOnNewerWriter',
  output: 'refusesNewerOutputs',
  own: 'refusesNewerState',
} as const

export const READ_RULES: Record<ReadRule, { cause: string; error: string }> = {
  R1: { cause: 'state format 4', error: 'does not support state version 4' },
  R2: { cause: 'a newer terraform_version', error: 'state snapshot was created by a newer Terraform' },
  R3: { cause: 'the results of check blocks', error: 'unsupported checkable object kind "check"' },
  R4: { cause: 'the results of variable validations', error: 'unsupported checkable object kind "var"' },
  R5: { cause: 'the results of conditions on ephemeral resources', error: 'Invalid address' },
  R6: { cause: "OpenTofu's encryption", error: 'Unsupported state file format' },
}

export const TRIGGER_OF_RULE: Partial<Record<ReadRule, Trigger>> = {
  R3: 'check',
  R4: 'var',
  R5: 'ephemeral',
  R6: 'encrypted',
}

/** The rule by which the read fails, or null. An OpenTofu reader of encrypted state is taken to have the key. */
export function readFailure(
  reader: Release,
  state: StateDescription,
  method: ReadMethod = 'remote-state',
): ReadRule | null {
  const { triggers } = state
  if (triggers.includes('encrypted') && !holds('decrypts', reader)) return 'R6'
  if (state.format === 4 && holds('failsOnFormat4', reader)) return 'R1'
  const checksStamp = holds(CHECKS_STAMP_WHEN[method], reader)
  if (checksStamp && state.writtenBy && compareVersions(state.writtenBy, reader.version) > 0) return 'R2'
  if (triggers.includes('ephemeral') && holds('failsOnEphemeral', reader)) return 'R5'
  if (triggers.includes('var') && holds('failsOnValidation', reader)) return 'R4'
  if (triggers.includes('check') && holds('failsOnCheck', reader)) return 'R3'
  return null
}

const WRITTEN_WHEN = {
  check: 'writesCheck',
  var: 'writesValidation',
  ephemeral: 'writesEphemeral',
  encrypted: 'decrypts',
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
