import { ChevronsDownUp, ChevronsUpDown } from 'lucide-react'
import type { ReactNode } from 'react'
import { ExportMenu } from '@/components/export-menu'
import type { VersionScale } from '@/lib/graph/colours'
import { GROUPINGS } from '@/lib/graph/groups'
import type { View } from '@/lib/graph/view'
import { apiParams, type ViewState } from '@/lib/graph/view-state'
import type { GraphAnswer } from '../api/v1/graph/answers'
import type { Actions } from './actions'
import { FindStack } from './find-stack'
import { Segmented } from './segmented'
import { WaveSlider } from './wave-slider'

const GROUPING_CHOICES = GROUPINGS.map((value) => ({ value, label: value.charAt(0).toUpperCase() + value.slice(1) }))

interface ToolbarProps {
  fleet: GraphAnswer
  params: URLSearchParams
  state: ViewState
  view: View
  wave: number
  scale: VersionScale
  search: string
  actions: Actions
  onSearch(text: string): void
}

export function Toolbar({
  fleet,
  params,
  state,
  view,
  wave,
  scale,
  search,
  actions,
  onSearch,
}: ToolbarProps): ReactNode {
  const has = (kind: string): boolean => view.scene.boxes.some((box) => box.kind === kind)
  const levels = [
    {
      label: 'Close a level of groups',
      Icon: ChevronsDownUp,
      depth: Math.max(0, view.depth - 1),
      isPossible: has('frame'),
    },
    {
      label: 'Open a level of groups',
      Icon: ChevronsUpDown,
      depth: Math.min(view.fullDepth, view.depth + 1),
      isPossible: has('group'),
    },
  ]
  return (
    <div className="flex h-12 shrink-0 items-center gap-2 border-b bg-surface px-6">
      <FindStack graph={fleet} {...{ scale, search, onSearch }} onChoose={actions.select} />
      <span aria-hidden className="ml-3 text-muted">
        Group by
      </span>
      <Segmented label="Group by" choices={GROUPING_CHOICES} chosen={view.grouping} onChoose={actions.setGrouping} />
      {levels.map(({ label, Icon, depth, isPossible }) => (
        <button
          key={label}
          type="button"
          aria-label={label}
          title={label}
          aria-disabled={!isPossible}
          className="button px-2 aria-disabled:cursor-default aria-disabled:opacity-40"
          onClick={() => isPossible && actions.setDepth(depth)}
        >
          <Icon size={14} aria-hidden />
        </button>
      ))}
      <span className="flex-1" />
      <WaveSlider waves={fleet.waves} wave={wave} onChange={actions.setWave} />
      <ExportMenu {...exportOf(fleet, params, state)} />
    </div>
  )
}

/** Reports take the stack table's filters, and know nothing of a focus or the slider. */
function exportOf(
  fleet: GraphAnswer,
  params: URLSearchParams,
  { version, verdict }: ViewState,
): { scope?: string; filter: Record<string, string[]> } {
  const chosen = Object.entries({ version, verdict }).filter(([, values]) => values.length > 0)
  const forApi = apiParams(params)
  const words = [fleet.filter, ...chosen.map(([name, values]) => `${name} ${values.join(' or ')}`)].filter(Boolean)
  return {
    scope: words.length > 0 ? `As of today: ${words.join('; ')}` : 'The whole fleet, as of today',
    filter: Object.fromEntries([...[...forApi.keys()].map((name) => [name, forApi.getAll(name)] as const), ...chosen]),
  }
}
