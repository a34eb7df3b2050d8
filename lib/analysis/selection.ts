import { GlobIndex } from '@/lib/config/glob-index'
import type { Policy, Waiver } from '@/lib/config/policy'
import type { Stack } from '@/lib/fleet/model'
import { locationUrl } from '@/lib/terraform/state/location'

const USUAL_ENVIRONMENT =
  /(?:^|[/_.:[ -])(dev|development|test|testing|qa|uat|integration|sandbox|stage|staging|pre-?prod|non-?prod|prod|production)(?=$|[/_.:\] -])/i

type Attestation = Policy['attestations'][number]
type Hold = Policy['plan']['holds'][number]
type Partner = Policy['partners'][number]

/** Globs in tfleet.yaml select stacks by name, id, path, repo and path, key or s3:// URL. */
export function selecting<Entry>(index: GlobIndex<Entry>, { id, name, code, location }: Stack): Entry[] {
  if (index.isEmpty) return []
  return index.matching([
    name,
    id,
    ...(code ? [code.path, `${code.repo}/${code.path}`] : []),
    ...(location ? [locationUrl(location), location.key] : []),
  ])
}

/** For the settings that take s3:// URLs alone. */
export function selectingState<Entry>(index: GlobIndex<Entry>, { location }: Stack): Entry[] {
  return location && !index.isEmpty ? index.matching([locationUrl(location)]) : []
}

/** `YYYY-MM-DD`, in UTC. */
export function dayOf(moment: Date): string {
  return moment.toISOString().slice(0, 10)
}

/** What the entries of tfleet.yaml say about each stack at one time. Those that have expired are left out. */
export class Selections {
  private readonly waivers: GlobIndex<Waiver>
  private readonly attestations: GlobIndex<Attestation>
  private readonly holds: GlobIndex<Hold>
  private readonly partners: GlobIndex<Partner>
  private readonly environments: GlobIndex<[name: string, globs: string[]]>
  private readonly retired: GlobIndex<string>
  private readonly unknownReaders: GlobIndex<string>
  private readonly scope: GlobIndex<string> | undefined

  constructor(
    readonly policy: Policy,
    readonly now: Date,
  ) {
    const today = dayOf(now)
    const byStacks = <Entry extends { stacks: string[] }>(entries: Entry[]): GlobIndex<Entry> =>
      new GlobIndex(entries, ({ stacks }) => stacks)
    this.waivers = byStacks(policy.waivers.filter(({ expires }) => !expires || expires >= today))
    this.attestations = byStacks(policy.attestations)
    this.holds = byStacks(policy.plan.holds.filter(({ until }) => !until || until >= today))
    this.partners = new GlobIndex(policy.partners, ({ reads }) => reads)
    this.environments = new GlobIndex(Object.entries(policy.environments), ([, globs]) => globs)
    this.retired = GlobIndex.of(policy.retired)
    this.unknownReaders = GlobIndex.of(policy.unknown_readers)
    this.scope = policy.plan.scope && GlobIndex.of(policy.plan.scope)
  }

  waiversOf(stack: Stack): Waiver[] {
    return selecting(this.waivers, stack)
  }

  attestationOf(stack: Stack): Attestation | undefined {
    return selecting(this.attestations, stack).at(-1)
  }

  holdOn(stack: Stack): Hold | undefined {
    return selecting(this.holds, stack)[0]
  }

  partnersReading(stack: Stack): Partner[] {
    return selectingState(this.partners, stack)
  }

  hasUnknownReaders(stack: Stack): boolean {
    return selectingState(this.unknownReaders, stack).length > 0
  }

  /** A state that has code is never retired, whatever tfleet.yaml says. */
  isRetired(stack: Stack): boolean {
    return !stack.code && selecting(this.retired, stack).length > 0
  }

  /** Every stack is, unless the plan has a scope. */
  isInScope(stack: Stack): boolean {
    return !this.scope || selecting(this.scope, stack).length > 0
  }

  /** As tfleet.yaml says or, if it names none, by the usual words in the stack's variant, name or state. */
  environmentOf(stack: Stack): string | null {
    if (!this.environments.isEmpty) return selecting(this.environments, stack)[0]?.[0] ?? null
    const order = this.policy.plan.environment_order
    const labels = [stack.code?.variant, stack.name, stack.location?.key, stack.location?.bucket]
      .filter(Boolean)
      .join(' ')
    const words = order.length > 0 ? labels.split(/[/_.:[\] ]/) : []
    return words.find((word) => order.includes(word)) ?? USUAL_ENVIRONMENT.exec(labels)?.[1]?.toLowerCase() ?? null
  }
}
