'use client'

import { createContext, type ReactNode, use, useCallback, useEffect, useLayoutEffect, useState } from 'react'
import type { ScanStatus } from '@/lib/dashboard/status'
import { callApi, CONFLICT_EVENT } from '../call-api'

const CHECK_EVERY_MS = 10_000

const Shown = createContext<ScanStatus | null>(null)
const Latest = createContext<ScanStatus | null>(null)
const Report = createContext<(status: ScanStatus | null) => void>(() => undefined)

/** The scan that the page shows. Whatever the page fetches or saves later must name it. */
export function useShownScan(): ScanStatus | null {
  return use(Shown)
}

/** What the server said last, which can be newer than the page. */
export function useLatestScan(): ScanStatus | null {
  return use(Latest)
}

function laterOf(a: ScanStatus | null, b: ScanStatus | null): ScanStatus | null {
  return a && (!b || a.checkedAt > b.checkedAt) ? a : b
}

/** For the layout, which is not rendered again from page to page. So each page reports its own scan to it. */
export function ScanTracker({ first, children }: { first: ScanStatus | null; children: ReactNode }): ReactNode {
  const [shown, setShown] = useState(first)
  const [latest, setLatest] = useState(first)
  const report = useCallback((status: ScanStatus | null) => {
    setShown(status)
    setLatest((known) => laterOf(known, status))
  }, [])

  useEffect(() => {
    const watching = new AbortController()
    const { signal } = watching
    function check(): void {
      if (document.hidden) return
      void callApi<ScanStatus>('/api/v1/status', { signal }).then(({ body }) =>
        setLatest((known) => laterOf(known, body)),
      )
    }
    const timer = setInterval(check, CHECK_EVERY_MS)
    document.addEventListener('visibilitychange', check, { signal })
    addEventListener(CONFLICT_EVENT, check, { signal })
    return () => {
      clearInterval(timer)
      watching.abort()
    }
  }, [])

  return (
    <Report value={report}>
      <Latest value={latest}>
        <Shown value={shown}>{children}</Shown>
      </Latest>
    </Report>
  )
}

export function PageOfScan({ status, children }: { status: ScanStatus | null; children: ReactNode }): ReactNode {
  const report = use(Report)
  useLayoutEffect(() => report(status), [report, status])
  return <Shown value={status}>{children}</Shown>
}
