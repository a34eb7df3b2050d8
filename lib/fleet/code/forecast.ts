import { cached } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { Budget, LimitError } from '@/lib/hcl/scope'
import { identityOf } from '@/lib/hcl/values'
import { ModuleInstance, type RunContext } from '@/lib/terraform/module/instance'
import type { ModuleRepository, ModuleTag } from '@/lib/terraform/module/library'
import type { Inputs } from '@/lib/terraform/module/scope'
import { type Expansions, needsSurvey, surveyModule } from '@/lib/terraform/module/survey'
import { isRemote, type ModuleLink, type ModuleLoader, type ModuleNode } from '@/lib/terraform/module/tree'
import { tagsFrom } from '@/lib/terraform/tags'
import type { Downloads } from '../downloads'
import type { Forecast } from '../model'
import { moduleProbe, type Probe, type Tracer, VOLATILE } from './trace'

/** Past this many revisions, only those that change a constraint and the latest are worked out. */
const NEAREST_REVISIONS = 80

type Run = Pick<RunContext, 'tool' | 'workspace'>

interface Revision {
  tag: string
  /** Null where nothing repeats, or the revision is not worked out. */
  node: ModuleNode | null
  pending: boolean
}

/** The tags that follow one in use. */
interface Series {
  revisions: Revision[]
  /** What they depend on outside their own repo. */
  probes: Probe[]
  memo: InputMemo<string>
}

/**
 * Results for callers whose inputs agree on every name that evaluation has asked for. Looking one up asks for
 * those names again, so a memo around this one learns them too.
 */
class InputMemo<Result> {
  private readonly names = new Set<string>()
  private readonly results = new Map<string, Result>()

  get(inputs: Inputs, compute: (inputs: Inputs) => Result): Result {
    const known = this.results.get(this.keyOf(inputs))
    if (known !== undefined) return known
    const namesBefore = this.names.size
    const result = compute((name) => {
      this.names.add(name)
      return inputs(name)
    })
    if (this.names.size > namesBefore) this.results.clear()
    this.results.set(this.keyOf(inputs), result)
    return result
  }

  private keyOf(inputs: Inputs): string {
    const budget = new Budget()
    const identities = [...this.names].map((name) => {
      const value = inputs(name)
      return value === undefined ? '' : `${budget.findUnknown(value) ? '?' : ''}${identityOf(value)}`
    })
    return identities.join('\n')
  }
}

/**
 * Inputs are never stored, so the keys that a later tag would expand to are worked out during the scan.
 * Thousands of callers differ only in inputs that no `count` reads, and share one result.
 */
export class Forecaster {
  readonly forecasts = new Map<string, Forecast>()
  private series = new Map<string, Series>()
  private readonly surveys = new Map<string, InputMemo<Expansions>>()

  /** How often a forecast had to wait for a fetch. Whatever asked for it must be read again. */
  postponed = 0

  constructor(
    private readonly loader: ModuleLoader,
    private readonly downloads: Downloads,
  ) {}

  forgetPending(): void {
    this.series = new Map()
  }

  /** The id of the forecast; null when no later tag has anything to expand. */
  forecast({ source, resolution }: ModuleLink, inputs: Inputs, run: Run, tracer: Tracer): string | null {
    if (resolution?.kind !== 'found' || resolution.tag === null) return null
    const { repository, tag } = resolution
    const subdir = source?.subdir ?? null
    if (!this.downloads.haveAllFrom(repository, tag)) return this.postpone()
    const { revisions, probes, memo } = cached(
      this.series,
      [repository.id, subdir, tag, run.tool, run.workspace].join('\n'),
      () => this.seriesOf(repository, tagsFrom(repository.tags, tag).slice(1), subdir),
    )
    if (revisions.some(({ pending }) => pending)) return this.postpone()
    for (const probe of probes) tracer.record(probe)
    if (revisions.every(({ node }) => !node)) return null
    try {
      return memo.get(inputs, (watched) => this.record(revisions, watched, run))
    } catch (error) {
      if (error instanceof LimitError) return null
      throw error
    }
  }

  private postpone(): null {
    this.postponed++
    return null
  }

  private seriesOf(repository: ModuleRepository, tags: ModuleTag[], subdir: string | null): Series {
    const loaded = tags.map((tag) => {
      const modulePackage = repository.open(tag)
      return { tag: tag.name, node: modulePackage && this.loader.openSubdir(modulePackage, subdir).node }
    })
    const distinct = loaded.filter(
      ({ node }, index) => index === 0 || node?.contentKey !== loaded[index - 1]?.node?.contentKey,
    )
    const constraintsAt = (index: number): string | undefined =>
      distinct[index]?.node?.config.constraints.map(({ text }) => text).join()
    const revisions = distinct.map(({ tag, node }, index) => {
      const matters =
        index < NEAREST_REVISIONS || index === distinct.length - 1 || constraintsAt(index) !== constraintsAt(index - 1)
      return { tag, node: node && matters && needsSurvey(node) ? node : null, pending: node?.pending ?? false }
    })
    const probes = probesBelow(loaded.flatMap(({ node }) => node ?? []))
    // A registry version that failed to download may arrive next time.
    if (tags.some((tag) => !repository.open(tag))) probes.push(VOLATILE)
    return { revisions, probes, memo: new InputMemo<string>() }
  }

  private record(revisions: Revision[], inputs: Inputs, run: Run): string {
    const forecast: Forecast = []
    let previous = '{}'
    for (const { tag, node } of revisions) {
      const expansions = node ? this.survey(node, inputs, run) : {}
      const text = JSON.stringify(expansions)
      if (text !== previous) forecast.push({ fromTag: tag, expansions })
      previous = text
    }
    const id = digest(JSON.stringify(forecast))
    this.forecasts.set(id, forecast)
    return id
  }

  private survey(node: ModuleNode, inputs: Inputs, run: Run): Expansions {
    const memo = cached(
      this.surveys,
      `${node.contentKey} ${run.tool} ${run.workspace}`,
      () => new InputMemo<Expansions>(),
    )
    return memo.get(inputs, (watched) => {
      const instance = new ModuleInstance(node, watched, { ...run, budget: new Budget(), home: null })
      return surveyModule(instance).expansions
    })
  }
}

/** The answer for one tag of a repo changes with all of its tags, so one probe does for them all. */
function probesBelow(tops: ModuleNode[]): Probe[] {
  const probes = new Map<string, Probe>()
  const nodes = new Set(tops)
  for (const { calls, forTofu } of nodes) {
    if (forTofu) nodes.add(forTofu)
    for (const { source, resolution, node } of calls.values()) {
      if (node) nodes.add(node)
      if (!isRemote(source)) continue
      const isTag = resolution?.kind === 'found' && resolution.refKind === 'tag'
      cached(probes, isTag ? source.repo : `${source.repo} ${source.ref}`, () => moduleProbe(source))
    }
  }
  return [...new Set(probes.values())]
}
