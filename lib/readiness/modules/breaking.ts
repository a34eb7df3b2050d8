import { append, cached } from '@/lib/common/collections'
import { factsOf } from '@/lib/fleet/packages'
import { lowerBoundOf, satisfies } from '@/lib/terraform/constraint'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import { compareVersions } from '@/lib/terraform/version'

export interface InterfaceChange {
  kind: 'required-variable' | 'removed-variable' | 'changed-type' | 'removed-output' | 'provider-constraint'
  name: string
  /** A clause, such as "`cidr` is a new required variable". */
  text: string
  /** For a provider: all that the newer revision demands of it. */
  constraints?: string[]
}

export interface Caller {
  /** Null when they are not all known; every change to a variable then counts. */
  arguments: readonly string[] | null
  usedOutputs: ReadonlySet<string>
  lockedProviders: Record<string, string> | null
}

const changesByPair = new WeakMap<OutlineTree, WeakMap<OutlineTree, InterfaceChange[]>>()

/** Every change between two revisions of a module that could break some caller. */
export function interfaceChanges(from: OutlineTree, to: OutlineTree): InterfaceChange[] {
  return cached(
    cached(changesByPair, from, () => new WeakMap()),
    to,
    () => {
      const changes: InterfaceChange[] = []
      const before = new Map(from.outline.variables.map((variable) => [variable.name, variable]))
      for (const { name, required, type } of to.outline.variables) {
        const old = before.get(name)
        before.delete(name)
        if (required && !old?.required)
          changes.push({
            kind: 'required-variable',
            name,
            text: `\`${name}\` is ${old ? 'now a' : 'a new'} required variable`,
          })
        if (old && old.type !== type && type !== 'any')
          changes.push({
            kind: 'changed-type',
            name,
            text: `the type of \`${name}\` changes from ${brief(old.type)} to ${brief(type)}`,
          })
      }
      for (const name of before.keys())
        changes.push({ kind: 'removed-variable', name, text: `the variable \`${name}\` is gone` })
      const outputs = new Set(to.outline.outputs)
      for (const name of from.outline.outputs)
        if (!outputs.has(name)) changes.push({ kind: 'removed-output', name, text: `the output \`${name}\` is gone` })
      return [...changes, ...raisedProviders(from, to)]
    },
  )
}

function brief(type: string): string {
  return `\`${type.length > 60 ? `${type.slice(0, 57)}…` : type}\``
}

function providerConstraints(
  tree: OutlineTree,
  into = new Map<string, string[]>(),
  seen = new Set<OutlineTree>(),
): Map<string, string[]> {
  if (seen.has(tree)) return into
  seen.add(tree)
  const { providers, outerCalls } = factsOf(tree)
  for (const { name, constraints } of providers) {
    cached(into, name, () => [])
    for (const constraint of constraints) append(into, name, constraint)
  }
  for (const call of outerCalls) if (call.tree) providerConstraints(call.tree, into, seen)
  return into
}

function raisedProviders(from: OutlineTree, to: OutlineTree): InterfaceChange[] {
  const floorOf = (constraints: string[]): string =>
    constraints
      .map((text) => lowerBoundOf(text) ?? '0')
      .sort(compareVersions)
      .at(-1) ?? '0'
  const before = providerConstraints(from)
  return [...providerConstraints(to)].flatMap(([name, constraints]): InterfaceChange[] => {
    const old = before.get(name)
    if (!old || compareVersions(floorOf(constraints), floorOf(old)) <= 0) return []
    return [
      { kind: 'provider-constraint', name, constraints, text: `\`${name}\` must be ${floorOf(constraints)} or later` },
    ]
  })
}

/** The changes that touch this caller. */
export function breakingFor(caller: Caller, changes: InterfaceChange[]): InterfaceChange[] {
  return changes.filter(({ kind, name, constraints = [] }) => {
    const locked = caller.lockedProviders?.[name]
    if (kind === 'provider-constraint') return !locked || !constraints.every((text) => satisfies(locked, text))
    if (kind === 'removed-output') return caller.usedOutputs.has(name)
    if (caller.arguments === null) return true
    return caller.arguments.includes(name) !== (kind === 'required-variable')
  })
}
