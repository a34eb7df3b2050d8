import { join } from 'shlex'
import { sourceArguments } from './connection'
import { migrationFile } from './urls'

/** It scans what this server scans. */
export function patchCommand(plan: { target: string } | { migration: string }, wave: number): string {
  const which = 'target' in plan ? ['--target', plan.target] : ['--plan', migrationFile(plan.migration)]
  return join(['tfleet', 'patch', ...sourceArguments(), ...which, '--wave', String(wave)])
}
