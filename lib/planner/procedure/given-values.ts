import { quote } from 'shlex'
import { unique } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import type { StackCode } from '@/lib/fleet/model'
import { type GivenName, isExampleFile } from '@/lib/fleet/run-settings'
import { check, isShellName, type Line, requiredValue, unchecked } from './shell'

/** The commands set these themselves. */
const SET_BY_COMMANDS = ['TF_WORKSPACE', 'TG_TF_PATH', 'TERRAGRUNT_TFPATH']

export function isScanOnly(code: StackCode | null, file: string): boolean {
  return code?.runSettings?.scanOnlyFiles.includes(file) ?? isExampleFile(file)
}

function environmentOf(code: StackCode | null): GivenName[] {
  return code?.runSettings?.env.filter(({ name }) => !SET_BY_COMMANDS.includes(name)) ?? []
}

/** A variable's name may have dashes, which a shell's may not. */
function holderOf(variable: string): string {
  return `TF_VAR_${variable.replace(/\W/g, '_')}`
}

/** Stops before anything runs if one of the `env` or `vars` of tfleet.yaml is unset. */
export function environmentChecks(code: StackCode | null): Line[] {
  const variables = code?.runSettings?.vars.map((given) => ({ ...given, name: holderOf(given.name) })) ?? []
  return [...environmentOf(code), ...variables].map(({ name, mayBeEmpty }) =>
    isShellName(name)
      ? unchecked(`export ${name}="${requiredValue(name, mayBeEmpty)}"`)
      : check(`printenv -- ${quote(name)} >/dev/null`, `${name} is not set.`),
  )
}

/** `vars` outrank every file, which TF_VAR_ names alone do not. */
export function variableOptions(code: StackCode | null): string[] {
  return (code?.runSettings?.vars ?? []).map(({ name, mayBeEmpty }) => {
    const value = requiredValue(holderOf(name), mayBeEmpty)
    return /^[\w-]+$/.test(name) ? `-var "${name}=${value}"` : `-var ${quote(name)}"=${value}"`
  })
}

/** What to set in the shell before any of tfleet's own commands, as sentences. */
export function valuesToSet(code: StackCode | null): string[] {
  if (!code) return []
  const variables = code.runSettings?.vars.map(({ name }) => holderOf(name)) ?? []
  const names = unique([...environmentOf(code).map(({ name }) => name), ...variables]).map((name) => `\`${name}\``)
  const backendFiles = [...(code.backendSetup?.sharedFiles ?? []), ...(code.backendFile ? [code.backendFile] : [])]
  const standsIn = (files: string[]): boolean => files.some((file) => isScanOnly(code, file))
  return [
    names.length > 0 && `Set ${listOf(names, Infinity)} as this stack’s real runs do; tfleet keeps no values.`,
    standsIn(backendFiles) && 'Its backend file was only for scanning: set `BACKEND_FILE` to the real one’s full path.',
    standsIn(code.varFiles) &&
      'A variables file was only for scanning: set `VAR_FILE` to the real one’s full path, unless that loads by itself.',
    !code.runSettings &&
      'An earlier tfleet scanned this stack, so these commands may lack settings until the next scan.',
  ].filter((sentence) => sentence !== false)
}
