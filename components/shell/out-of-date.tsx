import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { database } from '@/lib/dashboard/connection'
import { pageContext } from '@/lib/dashboard/context'
import { stalenessOf } from '@/lib/dashboard/freshness'
import { duringOutage } from '@/lib/dashboard/outage'
import { latestConfigError, recentScans } from '@/lib/store/scans'
import { Link } from '../link'
import { Age } from '../ui/age'

/** One that waits, one that runs, and the latest that has ended. */
const SCANS_TO_READ = 3
const OUTAGE = 'The database cannot be reached, so history and saved migrations are left out.'

/** Marks every page while it shows an older view than the latest scan should have given, or an older tfleet.yaml. */
export async function OutOfDate(): Promise<ReactNode> {
  // An error in the layout would take the whole shell with it. The page meets the same error, and shows it.
  const [context, scans, configError] = await Promise.all([
    pageContext(new URLSearchParams()),
    duringOutage(recentScans(database(), SCANS_TO_READ), null),
    duringOutage(latestConfigError(database()), null),
  ]).catch(() => [])
  if (context?.kind !== 'ready') return null
  const staleness = scans ? stalenessOf(context.view, scans) : { reason: OUTAGE, since: context.snapshot.scannedAt }
  return (
    <>
      {configError && (
        <Banner title="tfleet.yaml is invalid, so scans use the last good one.">{configError.split('\n', 1)[0]}</Banner>
      )}
      {staleness && (
        <Banner title={staleness.reason}>
          {staleness.since && (
            <>
              What is shown is the last good reading, from <Age of={staleness.since} />.
            </>
          )}
        </Banner>
      )}
    </>
  )
}

function Banner({ title, children }: { title: string; children: ReactNode }): ReactNode {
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
