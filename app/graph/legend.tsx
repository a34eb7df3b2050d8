import clsx from 'clsx'
import type { ReactNode } from 'react'
import { HealthIcon, LinkSample } from '@/components/graph/link-marks'
import { VERDICT_LOOKS, VerdictIcon } from '@/components/verdict'
import { unique } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'
import type { VersionScale } from '@/lib/graph/colours'
import { releaseShares } from '@/lib/graph/scene'
import { EDGE_HEALTHS, EDGE_KINDS, type Graph } from '@/lib/graph/types'
import type { ViewState } from '@/lib/graph/view-state'
import { HEALTH_WORDS, KIND_WORDS, UNKNOWN_RELEASE } from '@/lib/graph/words'
import { VERDICT_MEANINGS, VERDICTS } from '@/lib/upgrades/verdicts'
import type { Actions } from './actions'

interface LegendProps {
  graph: Graph
  state: ViewState
  scale: VersionScale
  actions: Actions
}

/** Says what colours, shapes and lines mean, counts them, and filters by the first two. */
export function Legend({ graph, state, scale, actions }: LegendProps): ReactNode {
  const stacks = graph.nodes.flatMap(({ verdict }, index) => (verdict ? [index] : []))
  const counts = new Map(releaseShares(graph, stacks).map(({ release, count }) => [release ?? UNKNOWN_RELEASE, count]))
  const present = [...graph.nodes.map(({ release }) => release ?? UNKNOWN_RELEASE), ...state.version]
  const releases = [
    ...unique([...graph.releases, ...present]).filter(
      (release) => release !== UNKNOWN_RELEASE && present.includes(release),
    ),
    ...(present.includes(UNKNOWN_RELEASE) ? [UNKNOWN_RELEASE] : []),
  ]
  const filterProps = (name: 'version' | 'verdict', value: string): Pick<FilterProps, 'isChosen' | 'onToggle'> => ({
    isChosen: state[name].includes(value),
    onToggle: () => actions.toggleFilter(name, value),
  })

  return (
    <section aria-label="Legend" className="flex shrink-0 flex-col gap-0.5 border-t bg-surface px-6 py-1.5 text-xs">
      <Row label="Version" className="max-h-20 overflow-y-auto">
        {releases.map((release) => (
          <Filter key={release} label={release} count={counts.get(release) ?? 0} {...filterProps('version', release)}>
            <span
              className="size-3 rounded-[3px]"
              style={{ background: scale(release === UNKNOWN_RELEASE ? null : release) }}
            />
          </Filter>
        ))}
      </Row>
      <div className="flex flex-wrap justify-between gap-x-4">
        <Row label="Readiness">
          {VERDICTS.map((verdict) => (
            <Filter
              key={verdict}
              label={VERDICT_LOOKS[verdict].label}
              title={VERDICT_MEANINGS[verdict]}
              count={graph.nodes.filter((node) => node.verdict === verdict).length}
              {...filterProps('verdict', verdict)}
            >
              <VerdictIcon verdict={verdict} size={13} />
            </Filter>
          ))}
        </Row>
        <ul aria-label="Reads" className="flex h-6 items-center gap-3 whitespace-nowrap">
          {EDGE_KINDS.filter((kind) => kind !== 'probable' || graph.edges.some((edge) => edge.kind === kind)).map(
            (kind) => (
              <li
                key={kind}
                title={`${KIND_WORDS[kind].meaning} The arrow points at the stack that is read.`}
                className="flex items-center gap-1.5"
              >
                <LinkSample kind={kind} />
                {KIND_WORDS[kind].label}
              </li>
            ),
          )}
          {EDGE_HEALTHS.toReversed().map((health) => {
            const count = graph.edges.filter((edge) => edge.health === health).length
            if (health === 'ok' || (health === 'unknown' && count === 0)) return null
            return (
              <li key={health} title={HEALTH_WORDS[health].meaning} className="flex items-center gap-1">
                <HealthIcon health={health} />
                {HEALTH_WORDS[health].label} <Count of={count} />
              </li>
            )
          })}
        </ul>
      </div>
    </section>
  )
}

function Row({ label, className, children }: { label: string; className?: string; children: ReactNode }): ReactNode {
  return (
    <div role="group" aria-label={label} className="flex">
      <span aria-hidden className="w-17 shrink-0 leading-6 text-muted">
        {label}
      </span>
      <div className={clsx('flex flex-wrap gap-0.5', className)}>{children}</div>
    </div>
  )
}

function Count({ of }: { of: number }): ReactNode {
  return <span className="rounded-full bg-raised px-1.25 text-[11px] text-muted tabular-nums">{formatNumber(of)}</span>
}

interface FilterProps {
  label: string
  title?: string
  count: number
  isChosen: boolean
  onToggle(): void
  children: ReactNode
}

function Filter({ label, title, count, isChosen, onToggle, children }: FilterProps): ReactNode {
  return (
    <button
      type="button"
      title={title}
      aria-pressed={isChosen}
      className="flex h-6 items-center gap-1 rounded-md border border-transparent px-1 tabular-nums -outline-offset-2 hover:bg-raised aria-pressed:border-accent aria-pressed:bg-accent/10"
      onClick={onToggle}
    >
      {children}
      {label} <Count of={count} />
    </button>
  )
}
