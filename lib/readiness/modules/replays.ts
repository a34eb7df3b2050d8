import { cached } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import type { Fleet } from '@/lib/fleet/model'
import { replay } from '@/lib/moves/replay'
import { type SuggestedMove, suggestMoves } from '@/lib/moves/suggest'
import type { InstanceResult, MoveError } from '@/lib/moves/types'
import { formatAddress, joinAddress, parseAddress } from '@/lib/terraform/address'
import type { Expansions } from '@/lib/terraform/module/survey'
import type { StateResource } from '@/lib/terraform/state/summary'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { Profile } from '../profile'
import type { TagOption } from './module-index'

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
  option: TagOption
}

const resourceKeys = new WeakMap<readonly StateResource[], string>()

/** Replays code over states. Stacks of one module mostly have the same addresses, and share one result. */
export class Replays {
  private readonly results = new Map<string, Losses | null>()
  private readonly current = new WeakMap<Profile, Map<Release, Losses | null>>()
  private readonly positions = new Map<string, Map<string, number>>()

  constructor(private readonly fleet: Pick<Fleet, 'forecasts' | 'moduleRepos'>) {}

  /** Null when the state or too much of the code is missing to say anything. */
  ofCurrentCode(profile: Profile, using: Release): Losses | null {
    return cached(
      cached(this.current, profile, () => new Map()),
      using,
      () => this.of(profile, using),
    )
  }

  of(
    profile: Profile,
    using: Release,
    change?: TagChange,
    resources = profile.stack.state?.summary?.resources,
  ): Losses | null {
    const code = profile.codeFor(using.tool)
    // Code that was read in part may declare what seems to be missing.
    if (!code || !resources || code.code.problems.length > 0 || profile.stack.sharesStateWith.length > 0) return null
    const expansions = change ? this.expansionsAt(code, change) : code.code.expansions
    const resourceKey = cached(resourceKeys, resources, () => digest(JSON.stringify(resources)))
    const codeKey = [
      code.code.outline,
      code.code.source?.link.outline,
      change?.use.address,
      change?.option.outline,
    ].join()
    return cached(
      this.results,
      `${codeKey} ${resourceKey} ${formatRelease(using)} ${digest(JSON.stringify(expansions))}`,
      () => {
        const root = code.rootModule(change && { use: change.use, tree: change.option.tree })
        if (!root) return null
        const result = replay({ resources, code: root, expansions, using })
        if (!result.ok)
          return { instances: [], destroyed: [], unknown: [], atRisk: [], errors: result.errors, suggestions: [] }
        const { instances, atRisk } = result
        const having = (outcome: InstanceResult['outcome']): InstanceResult[] =>
          instances.filter((instance) => instance.outcome === outcome)
        const suggestions = suggestMoves(instances, { code: root, expansions })
        return {
          instances,
          destroyed: having('destroyed'),
          unknown: having('unknown'),
          atRisk,
          errors: [],
          suggestions,
        }
      },
    )
  }

  /** Today's keys outside the module, and the scan's forecast inside it. */
  private expansionsAt(code: CodeView, { use, option }: TagChange): Expansions {
    const isOutside = (address: string): boolean => {
      const names = (parseAddress(address) ?? []).map(({ name }) => name)
      if (use.address === '') return code.declaresItself(names[0] ?? '')
      return !names.join('.').startsWith(`${use.address}.`)
    }
    const expansions = Object.fromEntries(
      Object.entries(code.code.expansions).filter(([address]) => isOutside(address)),
    )
    const positionOf = (tag: string | null): number => this.positionsIn(use.link.repo ?? '').get(tag ?? '') ?? -1
    const position = positionOf(option.name)
    for (const { call, address, forecast } of code.code.forecasts) {
      if (call !== use.address) continue
      const entry = this.fleet.forecasts.get(forecast)?.findLast(({ fromTag }) => positionOf(fromTag) <= position)
      for (const [block, keys] of Object.entries(entry?.expansions ?? {}))
        expansions[joinAddress(address, block)] = keys
    }
    return option.name === use.link.tag ? code.code.expansions : expansions
  }

  private positionsIn(repo: string): Map<string, number> {
    return cached(
      this.positions,
      repo,
      () => new Map(this.fleet.moduleRepos.find(({ id }) => id === repo)?.tags.map(({ name }, index) => [name, index])),
    )
  }
}

/** The objects that remain after an apply, at their new addresses. */
export function resourcesAfter({ instances }: Losses): StateResource[] {
  const resources = new Map<string, StateResource>()
  for (const { finalAddress, outcome } of instances) {
    const address = parseAddress(finalAddress) ?? []
    const last = address.at(-1)
    if (!last || outcome === 'destroyed' || outcome === 'forgotten') continue
    const module = formatAddress(address.slice(0, -1))
    cached(resources, `${module} ${last.name}`, (): StateResource => ({ module, name: last.name, keys: [] })).keys.push(
      last.key,
    )
  }
  return [...resources.values()]
}
