import type { Position } from './files'
import type { Outline, OutlineCall } from './outline'

/** What makes Terraform refuse a module call, whatever the values. */
export interface WrongCall extends Position {
  /** `not-checked`: an earlier release stored the outlines, without all that the check needs. */
  fault: 'missing-input' | 'unknown-input' | 'unknown-output' | 'missing-alias' | 'not-checked'
  /** The input, output or alias. */
  name: string
}

export function faultsOfCall(caller: Outline, call: OutlineCall, called: Outline): WrongCall[] {
  // What seems to be missing may be in a file that does not parse, or in the escaping block `_`.
  if (caller.errors.length + called.errors.length > 0 || call.arguments.includes('_')) return []
  const { file, line, details } = call
  const atCall = (fault: WrongCall['fault'], names: string[]): WrongCall[] =>
    names.map((name) => ({ fault, name, file, line }))
  const passed = new Set(call.arguments)
  const declared = new Set(called.variables.map(({ name }) => name))
  const missing = called.variables.filter(({ name, required }) => required && !passed.has(name))
  const inputs = [
    ...atCall(
      'missing-input',
      missing.map(({ name }) => name),
    ),
    ...atCall(
      'unknown-input',
      [...passed].filter((name) => !declared.has(name)),
    ),
  ]
  if (!details || !called.providerAliases) return [...inputs, ...atCall('not-checked', [''])]
  return [
    ...inputs,
    ...details.neededOutputs
      .filter(({ name }) => !called.outputs.includes(name))
      .map((output): WrongCall => ({ ...output, fault: 'unknown-output' })),
    ...atCall(
      'missing-alias',
      requiredAliases(called).filter((alias) => !details.providers.includes(alias)),
    ),
  ]
}

export function requiredAliases({ providerAliases = {} }: Outline): string[] {
  return Object.keys(providerAliases).filter((alias) => providerAliases[alias] === 'required')
}

/** Those that the module has a provider block for. */
export function configuredAliases({ providerAliases = {} }: Outline): string[] {
  return Object.keys(providerAliases).filter((alias) => providerAliases[alias] !== 'required')
}
