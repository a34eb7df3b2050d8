import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { formatNumber, plural } from '@/lib/common/text'
import { nodeWithId } from '@/lib/graph/neighbours'
import type { Graph } from '@/lib/graph/types'
import type { View } from '@/lib/graph/view'
import { serverParams, type ViewState } from '@/lib/graph/view-state'
import type { GraphAnswer } from '../api/v1/graph/answers'
import type { Actions } from './actions'
import { useChangeUrl } from './use-url-params'

const REACH_WORDS = { upstream: 'Upstream of', downstream: 'Downstream of', both: 'Upstream and downstream of' }

interface ScopeBarProps {
  fleet: GraphAnswer
  params: URLSearchParams
  state: ViewState
  view: View
  wave: number
  actions: Actions
}

function stacksIn({ nodes }: Graph): number {
  return nodes.filter(({ verdict }) => verdict !== null).length
}

function hintFor({ grouping }: View, wave: number): string {
  if (wave > 0) return 'A stack that is not done keeps today’s verdict.'
  return grouping === 'wave' ? 'Reads that work and block no upgrade are left out.' : 'Arrows point at what is read.'
}

/** Says in words what the picture shows, and offers to undo each thing that narrows or alters it. */
export function ScopeBar({ fleet, params, state, view, wave, actions }: ScopeBarProps): ReactNode {
  const changeUrl = useChangeUrl()
  const [selected, focused] = [nodeWithId(fleet, state.stack), nodeWithId(fleet, state.focus)]
  const [shown, all] = [stacksIn(view.graph), stacksIn(fleet)]
  const serverFilters = [...serverParams(params).keys()].filter((name) => name !== 'target')
  const isLost = (state.stack && !selected) || (state.focus && !focused)
  const movedInWave = fleet.nodes.filter(
    ({ verdict, steps }) => verdict && steps.some((step) => step.wave === wave),
  ).length

  return (
    <div className="flex h-9 shrink-0 items-center gap-2 border-b px-6 text-xs">
      <span role="status" className="shrink-0 font-medium">
        {shown < all && `${formatNumber(shown)} of `}
        {plural(all, 'stack')}
      </span>
      {fleet.filter && (
        <Chip onClear={() => changeUrl(Object.fromEntries(serverFilters.map((name) => [name, null])))}>
          {fleet.filter}
        </Chip>
      )}
      {(['version', 'verdict'] as const).map(
        (name) =>
          state[name].length > 0 && (
            <Chip key={name} onClear={() => changeUrl({ [name]: null })}>{`${name} ${state[name].join(' or ')}`}</Chip>
          ),
      )}
      {focused && (
        <Chip
          onClear={() => actions.setFocus(null)}
        >{`${REACH_WORDS[state.reach]} ${focused.name}${state.steps ? `, within ${plural(state.steps, 'step')}` : ''}`}</Chip>
      )}
      {state.whatif && selected?.verdict && (
        <Chip onClear={() => actions.setWhatIf(false)}>{`If only ${selected.name} is upgraded`}</Chip>
      )}
      {wave > 0 && (
        <Chip
          onClear={() => actions.setWave(0)}
        >{`After wave ${wave}, which upgrades ${plural(movedInWave, 'stack')}`}</Chip>
      )}
      {isLost && (
        <Chip onClear={() => changeUrl({ stack: selected?.id, focus: focused?.id })}>
          The stack that this link names is not in the graph
        </Chip>
      )}
      <span className="min-w-0 flex-1 truncate text-right text-muted">{hintFor(view, wave)}</span>
    </div>
  )
}

function Chip({ children, onClear }: { children: string; onClear(): void }): ReactNode {
  return (
    <span className="flex h-6 min-w-0 items-center rounded-full bg-accent/10 pr-0.5 pl-2.5 font-medium text-accent">
      <span title={children} className="truncate">
        {children}
      </span>
      <button
        type="button"
        aria-label={`Clear: ${children}`}
        className="ml-0.5 shrink-0 rounded-full p-1 hover:bg-accent/15"
        onClick={onClear}
      >
        <X size={12} aria-hidden />
      </button>
    </span>
  )
}
