import { type FleetView, isTagOfAnotherModule } from '@/lib/analysis'
import { compareText } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import {
  changedDefaults,
  effectsOf,
  type InterfaceChange,
  interfaceChanges,
  type Outcome,
  OUTCOMES,
  resourceChanges,
  type TagEffect,
} from '@/lib/modules'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import type { Tool } from '@/lib/terraform/version'
import type { Assessment } from '@/lib/upgrades'
import { memoize } from './memo'
import {
  binaryToShow,
  constraintsOf,
  type Consumer,
  latestAfter,
  refRowsOf,
  type RepoUsage,
  usageOf,
} from './module-usage'

/** How one module differs between two tags, whoever calls it. */
export interface ModuleDifference {
  module: string
  status: 'added' | 'removed' | 'changed' | 'same'
  constraints: { from: string[]; to: string[] }
  changes: InterfaceChange[]
  movedBlocks: { from: number; to: number }
}

export interface ConsumerEffect extends Consumer {
  effects: TagEffect[]
  /** Over the binaries that can run the tag, if any can. */
  worst: Outcome
}

export interface TagComparison {
  modules: ModuleDifference[]
  /** The worst hit first. */
  consumers: ConsumerEffect[]
}

interface Question {
  repo: string
  module: string | null
  from: string
  to: string
  /** Also try the consumers of other refs, each from its own. */
  everyConsumer: boolean
}

/** Null when the repo, the module or either tag is not known. */
export const compareTags = memoize(
  (assessment: Assessment, { repo, module, from, to, everyConsumer }: Question): TagComparison | null => {
    const { view, byId } = assessment
    const binary = binaryToShow(assessment)
    const usage = usageOf(view, repo, module)
    if (!usage || !view.modules.tagOf(repo, from) || !view.modules.tagOf(repo, to)) return null
    const consumers = usage.consumers
      .filter(
        ({ ref, use }) =>
          ref !== to && (ref === from || (everyConsumer && !isTagOfAnotherModule(view, repo, use.link.subdir, to))),
      )
      .map((consumer): ConsumerEffect => {
        const { facts, use } = consumer
        const effects = effectsOf(view, facts, use, to, byId.get(facts.id)?.destination ?? binary)
        return { ...consumer, effects, worst: worstOf(effects) }
      })
      .sort((a, b) => OUTCOMES.indexOf(a.worst) - OUTCOMES.indexOf(b.worst) || compareText(a.facts.name, b.facts.name))
    return {
      modules: usage.modules
        .filter((name) => !isTagOfAnotherModule(view, repo, name, to))
        .flatMap((name) => differenceOf(view, repo, name, [from, to], binary.tool)),
      consumers,
    }
  },
)

function worstOf(effects: TagEffect[]): Outcome {
  // It is normal in an upgrade that the old binary cannot run the new tag. It only counts if the new binary cannot.
  const counted = effects.filter(({ runs }, index) => runs || index === effects.length - 1)
  return OUTCOMES.find((outcome) => counted.some((effect) => effect.outcome === outcome)) ?? 'unknown'
}

function differenceOf(
  { modules }: FleetView,
  repo: string,
  module: string,
  tags: [string, string],
  tool: Tool,
): ModuleDifference[] {
  const [from, to] = tags.map((tag) => modules.optionAt(repo, module, tag, tool))
  if (!from && !to) return []
  return [
    {
      module,
      status: !from ? 'added' : !to ? 'removed' : from.outline === to.outline ? 'same' : 'changed',
      constraints: { from: constraintsOf(from ? [from] : []), to: constraintsOf(to ? [to] : []) },
      changes:
        from && to
          ? [
              ...interfaceChanges(from.tree, to.tree),
              ...(changedDefaults(
                modules,
                { repo, subdir: module },
                { ...from, tag: from.name },
                { ...to, tag: to.name },
              ) ?? []),
              ...resourceChanges(from.tree, to.tree),
            ]
          : [],
      movedBlocks: { from: countMovedBlocks(from?.tree), to: countMovedBlocks(to?.tree) },
    },
  ]
}

function countMovedBlocks(top: OutlineTree | undefined): number {
  const trees = new Set(top ? [top] : [])
  for (const tree of trees) for (const child of tree.children.values()) if (child) trees.add(child)
  return [...trees].reduce((sum, { outline }) => sum + outline.moved.length, 0)
}

/** The oldest tag in use and the latest: the longest jump that anyone faces. */
export function defaultTags(usage: RepoUsage): { from: string; to: string } | null {
  const tags = refRowsOf(usage).filter(({ tag }) => tag)
  const jumps = tags.flatMap(({ ref, stackCount }) => {
    const to = latestAfter(usage, ref)
    return to ? [{ from: ref, to, stackCount }] : []
  })
  const inUse = jumps.filter(({ stackCount }) => stackCount > 0)
  const oldest = inUse.findLast(({ from, to }) => from !== to) ?? inUse.at(-1) ?? jumps.at(-1)
  return oldest ? { from: oldest.from, to: oldest.to } : null
}

const MOST_UNUSED_CHOICES = 100

/** Every tag in use, and the newest of the rest. */
export function tagChoices(usage: RepoUsage): { value: string; count?: number }[] {
  return refRowsOf(usage)
    .filter(({ tag, stackCount }, index) => tag && (stackCount > 0 || index < MOST_UNUSED_CHOICES))
    .map(({ ref, stackCount }) => ({ value: ref, count: stackCount || undefined }))
}

const CLAUSES: Record<Outcome, [one: string, many: string]> = {
  loses: ['can lose objects', 'can lose objects'],
  breaks: ['needs changes', 'need changes'],
  missing: ['would not find its module', 'would not find their module'],
  refused: ['would be refused', 'would be refused'],
  unknown: ['cannot be judged', 'cannot be judged'],
  clean: ['loses nothing', 'lose nothing'],
}

/** Each consumer counts once, under its worst outcome. Null when there is none. */
export function summariseComparison({ consumers }: TagComparison, to: string): string | null {
  const clauses = OUTCOMES.flatMap((outcome) => {
    const count = consumers.filter(({ worst }) => worst === outcome).length
    return count > 0 ? [plural(count, ...CLAUSES[outcome])] : []
  })
  return consumers.length > 0
    ? `Of ${plural(consumers.length, 'consumer')} upgrading to ${to}, ${listOf(clauses, Infinity)}.`
    : null
}
