import { ArrowRight, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { LinkSample } from '@/components/graph/link-marks'
import { Link } from '@/components/link'
import { Pill } from '@/components/ui/pill'
import { Prose } from '@/components/ui/prose'
import { VerdictBadge } from '@/components/verdict'
import type { Fetched } from '@/components/use-api'
import { required } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import { stackHref } from '@/lib/dashboard/urls'
import type { VersionScale } from '@/lib/graph/colours'
import { cycleThrough, type Neighbour, neighboursOf, type Reach } from '@/lib/graph/neighbours'
import type { Flow, Graph, GraphEdge } from '@/lib/graph/types'
import type { ViewState } from '@/lib/graph/view-state'
import { describeEdge } from '@/lib/graph/words'
import type { StackAnswer } from '../api/v1/graph/answers'
import type { Actions } from './actions'
import { EdgeFlow } from './edge-flow'
import { NodeLine, Release } from './node-line'
import { Rows, Section } from './panel-parts'
import { Segmented } from './segmented'
import { WhatIfSection } from './what-if-section'

const REACH_CHOICES: { value: Reach; label: string }[] = [
  { value: 'upstream', label: 'Upstream' },
  { value: 'both', label: 'Both' },
  { value: 'downstream', label: 'Downstream' },
]

interface SidePanelProps {
  fleet: Graph
  /** An index into the fleet's nodes. */
  selected: number
  details: Fetched<StackAnswer>
  state: ViewState
  scale: VersionScale
  actions: Actions
  onClose(): void
}

/** The selected stack as it is today, wherever the wave slider stands. */
export function SidePanel({ fleet, selected, details, state, scale, actions, onClose }: SidePanelProps): ReactNode {
  const { id, name, source, release, verdict, steps, outside } = required(fleet.nodes[selected])
  const { producers, readers } = neighboursOf(fleet, selected)
  const cycle = cycleThrough(fleet, selected).map((index) => required(fleet.nodes[index]).name)
  const isFocused = state.focus === id
  const flowAlong = ({ consumer, producer, kind }: GraphEdge): Flow | undefined =>
    details.body?.flows.find(
      (flow) =>
        flow.consumer === fleet.nodes[consumer]?.id &&
        flow.producer === fleet.nodes[producer]?.id &&
        flow.kind === kind,
    )

  return (
    <aside
      aria-label="Selected stack"
      tabIndex={-1}
      className="outline-none relative w-88 shrink-0 border-l bg-surface"
    >
      <div key={id} className="absolute inset-0 overflow-y-auto">
        <div className="flex flex-col gap-2 px-4 py-3">
          <div className="flex items-start gap-2">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <h2 className="text-[15px]/6 font-semibold">{name}</h2>
              <p className="text-xs text-muted">{verdict ? source : 'Outside the fleet'}</p>
            </div>
            <button
              type="button"
              aria-label="Close"
              title="Close (Escape)"
              className="-mr-1.5 rounded-md p-1.5 text-muted hover:bg-raised hover:text-ink"
              onClick={onClose}
            >
              <X size={15} aria-hidden />
            </button>
          </div>
          <div className="flex items-center gap-3">
            {verdict ? <VerdictBadge verdict={verdict} /> : <Pill>Partner</Pill>}
            <Release release={release} scale={scale} />
            {verdict && (
              <Link href={stackHref(id)} className="link ml-auto flex items-center gap-1 font-medium whitespace-nowrap">
                Open stack <ArrowRight size={13} aria-hidden />
              </Link>
            )}
          </div>
        </div>

        {verdict && <WhatIfSection {...{ fleet, actions }} isOn={state.whatif} whatIf={details.body?.whatIf ?? null} />}
        <Section title="Focus">
          <Segmented
            label="Show only"
            choices={REACH_CHOICES}
            chosen={isFocused ? state.reach : null}
            onChoose={(reach) =>
              isFocused && reach === state.reach ? actions.setFocus(null) : actions.setFocus(id, reach, state.steps)
            }
          />
          {isFocused && (
            <label className="flex items-center gap-2 text-xs">
              <input
                type="checkbox"
                checked={state.steps === 1}
                className="accent-accent"
                onChange={({ target }) => actions.setFocus(id, state.reach, target.checked ? 1 : null)}
              />
              Direct reads only
            </label>
          )}
          {cycle.length > 0 && (
            <p className="text-xs/5 wrap-anywhere text-muted">It is in a cycle with {listOf(cycle)}.</p>
          )}
        </Section>
        {verdict && <NextAction details={details} />}
        {steps.length > 0 && (
          <Section title="In the plan">
            {steps.map(({ wave, to }) => (
              <p key={`${wave} ${to}`} className="flex justify-between">
                Wave {wave} <Release release={to} scale={scale} />
              </p>
            ))}
          </Section>
        )}
        <Neighbours
          title="It reads"
          neighbours={producers}
          outside={outside?.producers}
          {...{ scale, actions, flowAlong }}
        />
        <Neighbours
          title="Read by"
          neighbours={readers}
          outside={outside?.readers}
          {...{ scale, actions, flowAlong }}
        />
      </div>
    </aside>
  )
}

function NextAction({ details: { body, error, retry } }: Pick<SidePanelProps, 'details'>): ReactNode {
  return (
    <Section title="Next action">
      {!body && !error && <p className="min-h-10 text-muted">Loading</p>}
      {error && (
        <p role="alert" className="text-danger">
          {error}{' '}
          <button type="button" className="link" onClick={retry}>
            Try again
          </button>
        </p>
      )}
      {body && (
        <p className="wrap-anywhere">
          <Prose text={body.nextAction} />
        </p>
      )}
      {body?.hazard && (
        <p className="text-xs/5 wrap-anywhere text-danger">
          <Prose text={body.hazard} />
        </p>
      )}
    </Section>
  )
}

function Neighbours({
  title,
  neighbours,
  outside = 0,
  scale,
  actions,
  flowAlong,
}: Pick<SidePanelProps, 'scale' | 'actions'> & {
  title: string
  neighbours: Neighbour[]
  outside?: number
  flowAlong(edge: GraphEdge): Flow | undefined
}): ReactNode {
  if (neighbours.length + outside === 0) return null
  return (
    <Section title={title} count={neighbours.length + outside}>
      <Rows items={neighbours}>
        {({ node, edge }) => (
          <>
            <button
              type="button"
              title={describeEdge(edge)}
              className="option w-full py-1"
              onClick={({ currentTarget }) => {
                // This button goes with the selection, and the keyboard must stay in the panel.
                currentTarget.closest('aside')?.focus()
                actions.select(node.id)
              }}
            >
              <LinkSample kind={edge.kind} health={edge.health} />
              <NodeLine node={node} scale={scale} />
              <span className="sr-only">{describeEdge(edge)}</span>
            </button>
            <EdgeFlow flow={flowAlong(edge)} />
          </>
        )}
      </Rows>
      {outside > 0 && (
        <p className="text-xs text-muted">
          {plural(outside, 'is', 'are')} outside the filter or the target, and not drawn. A stack’s page lists them all.
        </p>
      )}
    </Section>
  )
}
