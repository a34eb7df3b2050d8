import { type KeyboardEvent, type ReactNode, useDeferredValue, useMemo, useRef, useState } from 'react'
import { LoadingBar } from '@/components/ui/loading-bar'
import { useApi } from '@/components/use-api'
import { hrefOf } from '@/lib/dashboard/urls'
import { versionScale } from '@/lib/graph/colours'
import { indexOfNode, nodeWithId } from '@/lib/graph/neighbours'
import { openingOf, viewOf } from '@/lib/graph/view'
import { parseViewState, scopeQuery } from '@/lib/graph/view-state'
import { afterWave } from '@/lib/graph/waves'
import type { GraphAnswer, StackAnswer } from '../api/v1/graph/answers'
import { actionsFor } from './actions'
import { Canvas } from './canvas'
import { Legend } from './legend'
import { Placeholder } from './placeholder'
import { ScopeBar } from './scope-bar'
import { SidePanel } from './side-panel'
import { Toolbar } from './toolbar'
import { useDrawing } from './use-drawing'
import type { LayoutWorker } from './use-layout-worker'
import { useChangeUrl } from './use-url-params'

interface ExplorerProps {
  fleet: GraphAnswer
  params: URLSearchParams
  layOut: LayoutWorker['layOut']
}

export function Explorer({ fleet, params, layOut }: ExplorerProps): ReactNode {
  const state = useMemo(() => parseViewState(params), [params])
  const selected = indexOfNode(fleet, state.stack)
  const node = nodeWithId(fleet, state.stack)
  const details = useApi<StackAnswer>(
    node?.verdict
      ? hrefOf(`/api/v1/graph/stacks/${encodeURIComponent(node.id)}`, { target: fleet.target, scan: fleet.scan })
      : null,
  )
  const whatIf = (state.whatif && details.body?.whatIf) || null
  const wave = Math.min(state.wave, fleet.waves)

  const scale = useMemo(() => versionScale(fleet.releases), [fleet])
  const fleetThen = useMemo(() => afterWave(fleet, wave), [fleet, wave])
  const scope = scopeQuery(params)
  const opening = useMemo(() => openingOf(fleet, parseViewState(new URLSearchParams(scope))), [fleet, scope])
  const view = useMemo(() => viewOf(fleetThen, state, whatIf, opening), [fleetThen, state, whatIf, opening])
  const space = useRef<HTMLDivElement>(null)
  const { drawing, isPending } = useDrawing(view, layOut, space)
  const actions = actionsFor(state, view, useChangeUrl())
  const [search, setSearch] = useState('')
  const settledSearch = useDeferredValue(search)

  function deselect(): void {
    // The keyboard must not be left in a panel that is about to go.
    space.current?.querySelector<HTMLElement>('[data-box][aria-pressed=true]')?.focus({ preventScroll: true })
    actions.select(null)
  }

  function onKeyDown({ key, defaultPrevented }: KeyboardEvent): void {
    if (key === 'Escape' && !defaultPrevented) deselect()
  }

  return (
    <div className="flex flex-1 flex-col">
      <h1 className="sr-only">Graph</h1>
      <Toolbar {...{ fleet, params, state, view, wave, scale, search, actions }} onSearch={setSearch} />
      <div className="flex min-h-96 flex-1" onKeyDown={onKeyDown}>
        <div className="flex min-w-0 flex-1 flex-col">
          <ScopeBar {...{ fleet, params, state, view, wave, actions }} />
          <div ref={space} aria-busy={isPending} className="relative flex-1">
            {isPending && drawing && <LoadingBar />}
            {view.graph.nodes.length === 0 ? (
              <p className="absolute inset-0 flex items-center justify-center text-muted">
                No stack matches what is chosen in the legend.
              </p>
            ) : drawing?.scene.boxes.length ? (
              <Canvas
                {...{ drawing, scale, whatIf }}
                stack={state.stack}
                search={settledSearch}
                onSelect={actions.select}
                onToggle={actions.toggleGroup}
              />
            ) : (
              <Placeholder>Laying out the graph</Placeholder>
            )}
          </div>
        </div>
        {selected !== null && <SidePanel {...{ fleet, selected, details, state, scale, actions }} onClose={deselect} />}
      </div>
      <Legend graph={view.unfiltered} {...{ state, scale, actions }} />
    </div>
  )
}
