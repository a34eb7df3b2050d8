'use client'

import { RefreshCw, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '../link'
import { Age } from '../ui/age'
import { useNavigation } from '../use-navigation'
import { useLatestScan, useShownScan } from './shown-scan'

/** Marks the page while a newer scan exists, or while the latest should have given a newer view than it did. */
export function OutOfDate(): ReactNode {
  const [shown, latest] = [useShownScan(), useLatestScan()]
  const { refresh } = useNavigation()
  if (!shown || !latest) return null
  const isReplaced = latest.scan !== shown.scan
  const { configError, staleness } = latest
  return (
    <>
      {isReplaced && (
        <p role="status" className="flex items-center gap-2 border-b bg-accent/8 px-6 py-1.5 text-xs">
          <RefreshCw size={13} className="shrink-0 text-accent" aria-hidden />
          <span>
            <strong className="font-semibold">There is a newer scan.</strong> This page still shows scan {shown.scan}.{' '}
            <button type="button" className="link" onClick={refresh}>
              Show the newer scan
            </button>
          </span>
        </p>
      )}
      {configError && <Warning title="tfleet.yaml is invalid, so scans use the last good one.">{configError}</Warning>}
      {staleness && (
        <Warning title={staleness.reason}>
          {staleness.since && !isReplaced && (
            <>
              What is shown is the last good reading, from <Age of={staleness.since} />.
            </>
          )}
        </Warning>
      )}
    </>
  )
}

function Warning({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <p role="status" className="flex items-center gap-2 border-b bg-amber/12 px-6 py-1.5 text-xs">
      <TriangleAlert size={13} className="shrink-0 text-warning" aria-hidden />
      <span className="wrap-anywhere">
        <strong className="font-semibold">{title}</strong> {children}{' '}
        <Link href="/sources" className="link">
          See the sources
        </Link>
      </span>
    </p>
  )
}
