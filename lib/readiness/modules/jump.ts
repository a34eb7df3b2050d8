import { cached } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { declarationOfRead } from '@/lib/fleet/read-evidence'
import type { SuggestedMove } from '@/lib/moves/suggest'
import type { MoveError } from '@/lib/moves/types'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { FleetView } from '../fleet-view'
import type { Profile } from '../profile'
import { breakingFor, type InterfaceChange, interfaceChanges } from './breaking'
import type { TagOption } from './module-index'
import { stopsOnTheWay } from './stops'

/** What moving one module of one stack to another tag does, when `using` plans it. */
export interface Jump {
  from: string | null
  to: string
  using: Release
  breaking: InterfaceChange[]
  /** False when the stack's state or code is missing. The lists below are then empty, and prove nothing. */
  wasReplayed: boolean
  /** State addresses. What today's code would destroy anyway is left out. */
  destroyed: string[]
  atRisk: string[]
  unknown: string[]
  moved: number
  errors: MoveError[]
  suggestions: SuggestedMove[]
  /** Tags to apply first, in order, to lose less. */
  via: string[]
}

const jumps = new WeakMap<ModuleUse, Map<string, Jump>>()
const outputsByProfile = new WeakMap<Profile, Set<string>>()

export function jumpOf(view: FleetView, profile: Profile, use: ModuleUse, option: TagOption, using: Release): Jump {
  return cached(
    cached(jumps, use, () => new Map()),
    `${option.name} ${formatRelease(using)}`,
    (): Jump => {
      const usedOutputs = use.address === '' ? outputsReadByOthers(view, profile) : new Set(use.usedOutputs)
      const caller = {
        arguments: use.arguments,
        usedOutputs,
        lockedProviders: profile.stack.code?.lockedProviders ?? null,
      }
      const losses = view.replays.of(profile, using, { use, option })
      const today = view.replays.ofCurrentCode(profile, using)
      const anyway = new Set(
        [...(today?.destroyed ?? []), ...(today?.unknown ?? [])].map(({ address, outcome }) => `${outcome} ${address}`),
      )
      const newly = (outcome: 'destroyed' | 'unknown'): string[] =>
        (losses?.[outcome] ?? [])
          .map(({ address }) => address)
          .filter((address) => !anyway.has(`${outcome} ${address}`))
      const [destroyed, atRisk] = [newly('destroyed'), losses?.atRisk ?? []]
      const { options, start } = view.modules.optionsFor(use, using.tool)
      const between = (): TagOption[] =>
        options.slice(
          start + 1,
          Math.max(
            0,
            options.findIndex(({ name }) => name === option.name),
          ),
        )
      return {
        from: use.link.tag ?? use.link.ref,
        to: option.name,
        using,
        breaking: use.tree ? breakingFor(caller, interfaceChanges(use.tree, option.tree)) : [],
        wasReplayed: losses !== null,
        destroyed,
        atRisk,
        unknown: newly('unknown'),
        moved: losses?.instances.filter(({ outcome }) => outcome === 'moved').length ?? 0,
        errors: losses?.errors ?? [],
        suggestions: destroyed.length > 0 ? (losses?.suggestions ?? []) : [],
        via: destroyed.length + atRisk.length > 0 ? stopsOnTheWay(view, profile, use, between(), option, using) : [],
      }
    },
  )
}

/** A Terragrunt source is the root module, so its outputs are the stack's. */
function outputsReadByOthers(view: FleetView, profile: Profile): Set<string> {
  return cached(outputsByProfile, profile, () => {
    const used = (view.edgesByProducer.get(profile.id) ?? []).flatMap(({ consumer, usedOutputs, blocks }) => {
      const reader = view.byId.get(consumer)?.stack
      const read = blocks.flatMap((block) => {
        const outputs = (reader && declarationOfRead(reader, block, view.fleet.outlines))?.outline.remoteOutputs ?? {}
        return Object.entries(outputs).find(([name]) => block.endsWith(`.${name}`))?.[1] ?? []
      })
      return [...usedOutputs, ...read]
    })
    return new Set(used)
  })
}

export function loses({ destroyed, atRisk, errors }: Jump): boolean {
  return destroyed.length + atRisk.length + errors.length > 0
}

export function isClean(jump: Jump): boolean {
  return jump.breaking.length === 0 && !loses(jump)
}

/** The jump's cost in sentences, the worst first. */
export function warningsOf({ using, breaking, wasReplayed, destroyed, atRisk, unknown, errors }: Jump): string[] {
  const named = (addresses: string[]): string =>
    `${plural(addresses.length, 'object')}: ${listOf(
      addresses.map((address) => `\`${address}\``),
      3,
    )}`
  return [
    destroyed.length > 0 && `It would destroy ${named(destroyed)}.`,
    atRisk.length > 0 && `The ordering bug of ${formatRelease(using)} can destroy ${named(atRisk)}.`,
    errors[0] !== undefined && `${formatRelease(using)} would refuse it: ${errors[0].summary}.`,
    breaking.length > 0 &&
      `It breaks this caller: ${listOf(
        breaking.map(({ text }) => text),
        4,
      )}.`,
    unknown.length > 0 && `It is not known what becomes of ${named(unknown)}.`,
    !wasReplayed && 'Without its state and all of its code, it is not known what it would destroy.',
  ].filter((warning) => warning !== false)
}
