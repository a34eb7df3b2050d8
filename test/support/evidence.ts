import { withValidations } from '@/lib/fleet/link/validations'
import type { Fleet } from '@/lib/fleet/model'
import type { Validation } from '@/lib/fleet/validation'
import { formatRelease } from '@/lib/terraform/version'
import { assess, digestOfChanges, parseTarget } from '@/lib/upgrades'
import { type Scanned, stackNamed } from './fleet'

export const REFUSAL: Partial<Validation> = {
  result: 'refused',
  diagnostics: [
    { summary: 'Error in function call', address: 'output.size', at: { module: null, file: 'app/main.tf', line: 2 } },
  ],
}

/** What `tfleet verify` would record for the stack as it is now. A pass, unless the changes say otherwise. */
export function resultFor(scanned: Scanned, name: string, target: string, changes?: Partial<Validation>): Validation {
  const { facts, verification } = stackNamed(scanned.assess(target), name)
  return {
    stack: facts.id,
    path: facts.stack.code!.path,
    target: verification().target,
    binary: formatRelease(verification().binaries[0]),
    code: facts.stack.code!.digest!,
    changes: digestOfChanges(verification()),
    verifiedAt: '2026-01-01T00:00:00.000Z',
    result: 'passed',
    reason: null,
    diagnostics: [],
    ...changes,
  }
}

export function evidenceText(...results: Validation[]): string {
  return JSON.stringify({ schemaVersion: 1, kind: 'tfleet-evidence', results })
}

export function assessWith({ fleet, config }: Scanned, target: string, ...results: Validation[]) {
  const verified: Fleet = withValidations(fleet, results)
  return assess(verified, parseTarget(target), config.policy, new Date())
}
