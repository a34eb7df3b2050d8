'use client'

import { type ReactNode, useEffect, useState } from 'react'
import { describeAge, formatMoment } from '@/lib/dashboard/age'
import { useLatestScan } from '../shell/shown-scan'

const TICK_MS = 30_000

/** It counts on from the server's last word, so a browser whose clock is wrong shows the same age. */
export function Age({ of }: { of: Date | string }): ReactNode {
  const checkedAt = useLatestScan()?.checkedAt
  const [waited, setWaited] = useState({ checkedAt, ms: 0 })
  useEffect(() => {
    const start = Date.now()
    const timer = setInterval(() => setWaited({ checkedAt, ms: Date.now() - start }), TICK_MS)
    return () => clearInterval(timer)
  }, [checkedAt])
  const now = checkedAt
    ? new Date(Date.parse(checkedAt) + (waited.checkedAt === checkedAt ? waited.ms : 0))
    : new Date()
  return (
    <time
      dateTime={new Date(of).toISOString()}
      title={formatMoment(of)}
      className="whitespace-nowrap"
      suppressHydrationWarning
    >
      {describeAge(of, now)}
    </time>
  )
}
