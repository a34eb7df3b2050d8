import { factsBehind } from '@/lib/analysis/admission'
import { cached, groupBy, unique } from '@/lib/common/collections'
import { lowerBoundOf, parseConstraint, satisfies } from '@/lib/terraform/constraint'
import { ANY_OUTPUT, type OutlineVariable } from '@/lib/terraform/module/outline'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import { compareVersions, formatVersion } from '@/lib/terraform/version'
import { onlyWidens } from './variable-types'

export interface InterfaceChange {
  kind: 'required-variable' | 'removed-variable' | 'changed-type' | 'removed-output' | 'provider-constraint'
  name: string
  /** A clause, such as "`cidr` is a new required variable". */
  text: string
  /** For a provider: all that the newer revision requires of it. */
  constraints?: string[]
  /**
   * Set if only some callers are affected: Terragrunt units, or those constrained to other versions of the provider.
   */
  onlyFor?: 'terragrunt' | 'other-provider-versions'
}

export interface Caller {
  /** Null when they are not all known; every change to a variable then counts. */
  arguments: readonly string[] | null
  /** With `ANY_OUTPUT`, every removed output counts. */
  usedOutputs: ReadonlySet<string>
  isTerragrunt: boolean
  lockedProviders: Record<string, string> | null
  /** What its own code requires of each provider. */
  providerConstraints: ReadonlyMap<string, string[]>
}

const changesByPair = new WeakMap<OutlineTree, WeakMap<OutlineTree, InterfaceChange[]>>()

/** Every change between two revisions of a module that could break some caller. */
export function interfaceChanges(from: OutlineTree, to: OutlineTree): InterfaceChange[] {
  return cached(
    cached(changesByPair, from, () => new WeakMap()),
    to,
    () => [...variableChanges(from, to), ...removedOutputs(from, to), ...providerChanges(from, to)],
  )
}

/** The changes that touch this caller. */
export function breakingFor(caller: Caller, changes: InterfaceChange[]): InterfaceChange[] {
  const passed = caller.arguments && new Set(caller.arguments)
  return changes.filter((change) => {
    const { kind, name, onlyFor } = change
    if (kind === 'provider-constraint') return needsOtherProvider(caller, change)
    if (kind === 'removed-output') return caller.usedOutputs.has(name) || caller.usedOutputs.has(ANY_OUTPUT)
    if (onlyFor === 'terragrunt' && !caller.isTerragrunt) return false
    return passed === null || passed.has(name) !== (kind === 'required-variable')
  })
}

function variableChanges(from: OutlineTree, to: OutlineTree): InterfaceChange[] {
  const changes: InterfaceChange[] = []
  const before = new Map(from.outline.variables.map((variable) => [variable.name, variable]))
  for (const variable of to.outline.variables) {
    const { name, required } = variable
    const old = before.get(name)
    before.delete(name)
    if (required && !old?.required) {
      const text = `\`${name}\` is ${old ? 'now a' : 'a new'} required variable`
      changes.push({ kind: 'required-variable', name, text })
    }
    if (old) changes.push(...typeChange(old, variable))
  }
  for (const name of before.keys())
    changes.push({ kind: 'removed-variable', name, text: `the variable \`${name}\` is gone` })
  return changes
}

function typeChange({ type: from }: OutlineVariable, { name, type: to }: OutlineVariable): InterfaceChange[] {
  if (from === to) return []
  const [before, after] = [from, to].map((type) => `\`${type.length > 60 ? `${type.slice(0, 57)}…` : type}\``)
  const text = `the type of \`${name}\` changes${before === after ? '' : ` from ${before} to ${after}`}`
  // Terragrunt passes inputs through the environment, where the declared type decides how the text is parsed.
  if (to === 'any') return [{ kind: 'changed-type', name, text, onlyFor: 'terragrunt' }]
  return onlyWidens(from, to) ? [] : [{ kind: 'changed-type', name, text }]
}

function removedOutputs(from: OutlineTree, to: OutlineTree): InterfaceChange[] {
  const kept = new Set(to.outline.outputs)
  return from.outline.outputs
    .filter((name) => !kept.has(name))
    .map((name) => ({ kind: 'removed-output', name, text: `the output \`${name}\` is gone` }))
}

export function constraintsByProvider(providers: { name: string; constraints: string[] }[]): Map<string, string[]> {
  const byName = [...groupBy(providers, ({ name }) => name)]
  return new Map(byName.map(([name, all]) => [name, unique(all.flatMap(({ constraints }) => constraints))]))
}

function providerChanges(from: OutlineTree, to: OutlineTree): InterfaceChange[] {
  const before = constraintsByProvider(factsBehind(from, 'providers'))
  return [...constraintsByProvider(factsBehind(to, 'providers'))].flatMap(([name, constraints]): InterfaceChange[] => {
    const old = before.get(name)
    const change = { kind: 'provider-constraint', name, constraints } as const
    if (old && compareVersions(floorOf(constraints), floorOf(old)) > 0)
      return [{ ...change, text: `\`${name}\` must be ${floorOf(constraints)} or later` }]
    if (constraints.every((text) => old?.includes(text))) return []
    const text = `\`${name}\` must fit "${constraints.join(', ')}"`
    return [{ ...change, text, onlyFor: 'other-provider-versions' }]
  })
}

function floorOf(constraints: string[]): string {
  const floors = constraints.map((text) => lowerBoundOf(text) ?? '0')
  return floors.sort(compareVersions).at(-1) ?? '0'
}

/** Without a lock file, the version in use is not known, so a higher minimum version may mean a provider upgrade. */
function needsOtherProvider(caller: Caller, { name, constraints = [], onlyFor }: InterfaceChange): boolean {
  const locked = caller.lockedProviders?.[name]
  if (locked) return !constraints.every((text) => satisfies(locked, text))
  return !onlyFor || !canAllBeMet([...constraints, ...(caller.providerConstraints.get(name) ?? [])])
}

/** The lowest version that meets them all, if there is one, lies at a bound or just above it. */
function canAllBeMet(constraints: string[]): boolean {
  const bounds = constraints.flatMap((text) => parseConstraint(text) ?? [])
  const candidates = bounds.flatMap(({ version }) => {
    const [major = 0, minor = 0, patch = 0] = version.segments
    return [formatVersion(version), `${major}.${minor}.${patch + 1}`]
  })
  return ['0.0.0', ...candidates].some((candidate) => constraints.every((text) => satisfies(candidate, text)))
}
