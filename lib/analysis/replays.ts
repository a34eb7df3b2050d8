import { cached, groupBy } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import type { Fleet, ForecastRef, StackCode } from '@/lib/fleet/model'
import { behaviourOf } from '@/lib/moves/behaviour'
import { replay } from '@/lib/moves/replay'
import { type Slice, sliceAt, withoutKeys } from '@/lib/moves/slice'
import { type SuggestedMove, suggestMoves } from '@/lib/moves/suggest'
import type { InstanceResult, MoveError, ReplayInput } from '@/lib/moves/types'
import { formatAddress, joinAddress, parseAddress } from '@/lib/terraform/address'
import { type OutlineTree, withChild } from '@/lib/terraform/module/outline-tree'
import type { Expansions } from '@/lib/terraform/module/survey'
import type { StateResource } from '@/lib/terraform/state/summary'
import { parseTagName } from '@/lib/terraform/tags'
import type { Release } from '@/lib/terraform/version'
import type { ModuleIndex, TagOption } from './module-index'
import type { StackFacts } from './stack-facts'

/** What a plan would do to a state, judged by addresses alone. */
export interface Losses {
  instances: InstanceResult[]
  destroyed: InstanceResult[]
  unknown: InstanceResult[]
  atRisk: string[]
  errors: MoveError[]
  suggestions: SuggestedMove[]
}

export interface TagChange {
  use: ModuleUse
  /** Null leaves the use as it is. */
  option: TagOption | null
}

const NOTHING: Losses = { instances: [], destroyed: [], unknown: [], atRisk: [], errors: [], suggestions: [] }

const digests = new WeakMap<object, string>()
const forecastsByCall = new WeakMap<StackCode, Map<string, ForecastRef[]>>()

/** Code that was read in part, or that shares its state, may declare what seems to be missing. */
export function isReplayCertain({ stack: { code, state, sharesStateWith } }: StackFacts): boolean {
  return code?.problems.length === 0 && sharesStateWith.length === 0 && !state?.fault
}

/** Replays code over states. Stacks of one module mostly have the same addresses, and share one result. */
export class Replays {
  private readonly results = new Map<string, Losses>()
  private readonly current = new WeakMap<StackFacts, Map<Release, Losses | null>>()

  constructor(
    private readonly fleet: Pick<Fleet, 'forecasts' | 'outlines'>,
    private readonly modules: ModuleIndex,
  ) {}

  /** Null when the state or the code is missing. Where the replay is not certain, it gives only what is at risk. */
  ofCurrentCode(facts: StackFacts, using: Release): Losses | null {
    return cached(
      cached(this.current, facts, () => new Map()),
      using,
      () => {
        const losses = this.of(facts, using)
        return losses && !isReplayCertain(facts) ? { ...NOTHING, atRisk: losses.atRisk } : losses
      },
    )
  }

  /** With a change, it covers only the objects that the use can reach. */
  of(
    facts: StackFacts,
    using: Release,
    change?: TagChange,
    resources: readonly StateResource[] | undefined = facts.stack.state?.summary?.resources,
  ): Losses | null {
    const code = facts.codeFor(using.tool)
    const slice = code && resources && this.sliceOf(code, resources, change)
    if (!slice) return null
    const key = `${layoutOf(slice.code)} ${digestOf(slice.resources)} ${digestOf(slice.expansions)} ${behaviourOf(using)}`
    return cached(this.results, key, () => lossesOf({ ...slice, using }))
  }

  private sliceOf(code: CodeView, resources: readonly StateResource[], change?: TagChange): Slice | null {
    const { use, option } = change ?? {}
    const root = code.rootModule(use?.kind === 'terragrunt-source' && option ? { use, tree: option.tree } : undefined)
    const slice = root && sliceAt({ code: root, resources, expansions: code.code.expansions }, use?.path ?? [])
    if (!slice || !use || !option) return slice
    return {
      resources: slice.resources,
      code: use.kind === 'terragrunt-source' ? slice.code : withChild(slice.code, use.path, option.tree),
      expansions: this.expansionsAt(code, use, option, slice.expansions),
    }
  }

  /** Today's keys outside the module, and the scan's forecast inside it. What neither gives is not known. */
  private expansionsAt(code: CodeView, use: ModuleUse, { name, tree }: TagOption, today: Expansions): Expansions {
    if (this.modules.hasSameCode(use, use.link.tag, name)) return today
    const expansions: Expansions = {}
    const tags = this.modules.tagsOf(use.link.repo)
    const isInSeries = parseTagName(name).prefix === parseTagName(use.link.tag ?? '').prefix
    const applies = isInSeries && !(use.kind === 'terragrunt-source' && this.overridesVariables(code, tree))
    const byCall = cached(forecastsByCall, code.code, () => groupBy(code.code.forecasts, ({ call }) => call))
    for (const { address, forecast } of (applies && byCall.get(use.address)) || []) {
      const entries = this.fleet.forecasts.get(forecast)
      const entry = entries?.findLast(({ fromTag }) => tags.positionOf(fromTag) <= tags.positionOf(name))
      for (const [block, keys] of Object.entries(entry?.expansions ?? {}))
        expansions[joinAddress(address, block)] = keys
    }
    for (const [address, keys] of Object.entries(today)) if (!isBehind(code, use, address)) expansions[address] = keys
    return expansions
  }

  /** A forecast is computed from the tag alone, so it misses a default that the unit's own files override. */
  private overridesVariables(code: CodeView, source: OutlineTree): boolean {
    const own = this.fleet.outlines.get(code.code.outline)?.variables ?? []
    return own.some(({ name }) => source.outline.variables.some((variable) => variable.name === name))
  }
}

/** Whether the used module, rather than its caller, declares what lies at an address. */
export function isBehind(code: CodeView, use: ModuleUse, address: string): boolean {
  const path = withoutKeys(address)
  return use.kind === 'terragrunt-source'
    ? !code.declaresItself(path.split('.', 2).join('.'))
    : path.startsWith(`${use.address}.`)
}

function digestOf(value: object): string {
  return cached(digests, value, () => digest(JSON.stringify(value)))
}

/** Equal for trees that replay alike. Most tags of a module differ only in what is left out here. */
function layoutOf(tree: OutlineTree): string {
  return cached(digests, tree, () => {
    const {
      files,
      constraints,
      variables,
      outputs,
      outputFiles,
      sensitiveOutputs,
      providerAliases,
      providers,
      calls,
      ...replayed
    } = tree.outline
    const called = calls.map(({ name, repeat, link }) => {
      const child = tree.children.get(name)
      return [name, repeat, link.kind, child && layoutOf(child)]
    })
    return digest(JSON.stringify([replayed, called]))
  })
}

function lossesOf(input: ReplayInput): Losses {
  const result = replay(input)
  if (!result.ok) return { ...NOTHING, errors: result.errors }
  const { instances, atRisk } = result
  return {
    instances,
    destroyed: instances.filter(({ outcome }) => outcome === 'destroyed'),
    unknown: instances.filter(({ outcome }) => outcome === 'unknown'),
    atRisk,
    errors: [],
    suggestions: suggestMoves(instances, input),
  }
}

const remaining = new WeakMap<Losses, StateResource[]>()

/** The objects that remain after an apply, at their new addresses. */
export function resourcesAfter(losses: Losses): StateResource[] {
  return cached(remaining, losses, () => {
    const resources = new Map<string, StateResource>()
    for (const { finalAddress, outcome } of losses.instances) {
      const address = parseAddress(finalAddress) ?? []
      const last = address.at(-1)
      if (!last || outcome === 'destroyed' || outcome === 'forgotten') continue
      const module = formatAddress(address.slice(0, -1))
      const resource = cached(resources, `${module} ${last.name}`, (): StateResource => ({
        module,
        name: last.name,
        keys: [],
      }))
      resource.keys.push(last.key)
    }
    return [...resources.values()]
  })
}
