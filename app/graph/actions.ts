import { unique } from '@/lib/common/collections'
import type { Grouping } from '@/lib/graph/groups'
import type { Reach } from '@/lib/graph/neighbours'
import type { Box } from '@/lib/graph/scene'
import { keysAround, type View } from '@/lib/graph/view'
import type { ViewState } from '@/lib/graph/view-state'
import type { ChangeUrl } from './use-url-params'

/** Everything that the user can change about the view. Each is a change to the URL, so Back undoes it. */
export interface Actions {
  select(id: string | null): void
  toggleGroup(group: Box): void
  setGrouping(group: Grouping): void
  setDepth(depth: number): void
  setFocus(id: string | null, reach?: Reach, steps?: number | null): void
  setWhatIf(isOn: boolean): void
  setWave(wave: number): void
  toggleFilter(name: 'version' | 'verdict', value: string): void
}

const UNTOUCHED_GROUPS = { depth: null, open: null, closed: null }

export function actionsFor(state: ViewState, view: View, changeUrl: ChangeUrl): Actions {
  const without = (values: string[], ...unwanted: string[]): string[] =>
    values.filter((value) => !unwanted.includes(value))
  return {
    select(id) {
      if (id === state.stack) return
      // The groups that opened to show the last selection stay open, or the picture would jump at every click.
      const open = unique([...state.open, ...without(keysAround(view, state.stack).slice(view.depth), ...state.closed)])
      changeUrl({
        stack: id,
        open,
        closed: without(state.closed, ...keysAround(view, id)),
        ...(id === null && { whatif: null }),
      })
    },
    toggleGroup({ kind, key }) {
      const [open, closed] = [without(state.open, key), without(state.closed, key)]
      changeUrl(kind === 'frame' ? { open, closed: [...closed, key] } : { open: [...open, key], closed })
    },
    setGrouping: (group) => changeUrl({ group, ...UNTOUCHED_GROUPS }),
    setDepth: (depth) => changeUrl({ ...UNTOUCHED_GROUPS, depth }),
    setFocus: (focus, reach, steps) =>
      changeUrl({ focus, reach: reach === 'both' ? null : reach, steps, ...UNTOUCHED_GROUPS }),
    setWhatIf: (isOn) => changeUrl({ whatif: isOn ? 1 : null, wave: null }),
    setWave: (wave) => changeUrl({ wave: wave || null, whatif: null }, 'replace'),
    toggleFilter: (name, value) =>
      changeUrl({ [name]: state[name].includes(value) ? without(state[name], value) : [...state[name], value] }),
  }
}
