import { useSearchParams } from 'next/navigation'
import { useMemo, useSyncExternalStore } from 'react'
import { useNavigation } from '@/components/use-navigation'
import { hrefOf, type ParamChanges } from '@/lib/dashboard/urls'

const CHANGED = 'tfleet:url'

function subscribe(onChange: () => void): () => void {
  const listening = new AbortController()
  for (const event of ['popstate', CHANGED]) addEventListener(event, onChange, { signal: listening.signal })
  return () => listening.abort()
}

/** Changes the query without asking the server for the page again. Next picks the change up by itself. */
function changeInPlace(changes: ParamChanges, history: 'push' | 'replace' = 'push'): void {
  const href = hrefOf(location.pathname, changes, new URLSearchParams(location.search))
  if (href === location.pathname + location.search) return
  window.history[`${history}State`](null, '', href)
  dispatchEvent(new Event(CHANGED))
}

export type ChangeUrl = typeof changeInPlace

/** A change in place would cancel a navigation that is on its way, such as to a new target, so it then joins that one. */
export function useChangeUrl(): ChangeUrl {
  const { isPending, change } = useNavigation()
  return isPending ? change : changeInPlace
}

/** The query, at once. `useSearchParams` alone follows in a transition, which would make the slider lag and skip. */
export function useUrlParams(): URLSearchParams {
  const routed = useSearchParams().toString()
  const query = useSyncExternalStore(
    subscribe,
    () => location.search.slice(1),
    () => routed,
  )
  return useMemo(() => new URLSearchParams(query), [query])
}
