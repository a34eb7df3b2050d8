'use client'

import { CircleAlert, Network } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { useShownScan } from '@/components/shell/shown-scan'
import { EmptyState } from '@/components/ui/empty-state'
import { LoadingBar } from '@/components/ui/loading-bar'
import { useApi } from '@/components/use-api'
import { useNavigation } from '@/components/use-navigation'
import { hrefOf } from '@/lib/dashboard/urls'
import { apiParams } from '@/lib/graph/view-state'
import type { GraphAnswer } from '../api/v1/graph/answers'
import { Explorer } from './explorer'
import { Placeholder } from './placeholder'
import { useLayoutWorker } from './use-layout-worker'
import { useUrlParams } from './use-url-params'

/** Fetches the graph, and shows what there is to say until there is one to explore. */
export function GraphLoader(): ReactNode {
  const params = useUrlParams()
  const forServer = apiParams(params)
  const scan = useShownScan()?.scan
  const { refresh } = useNavigation()
  const { body, latest, error, retry } = useApi<GraphAnswer>(hrefOf('/api/v1/graph', { scan }, forServer))
  const { layOut, hasFailed } = useLayoutWorker()
  const wholeFleet = [...forServer.keys()].some((name) => name !== 'target') && (
    <Link href="/graph" className="button text-ink">
      Show the whole fleet
    </Link>
  )

  function tryAgain(): void {
    // The cause may be a newer scan.
    refresh()
    retry()
  }

  if (error || hasFailed)
    return (
      <EmptyState icon={CircleAlert} title="The graph could not be shown">
        <p role="alert">{error ?? 'The script that lays it out did not load or run.'}</p>
        <div className="flex gap-2">
          <button type="button" className="button text-ink" onClick={error ? tryAgain : () => location.reload()}>
            Try again
          </button>
          {wholeFleet}
        </div>
      </EmptyState>
    )
  if (!latest)
    return (
      <div className="relative flex-1">
        <h1 className="sr-only">Graph</h1>
        <Placeholder>Loading the graph</Placeholder>
      </div>
    )
  if (latest.nodes.length === 0)
    return (
      <EmptyState icon={Network} title={latest.filter ? 'No stack matches' : 'No stacks to draw'}>
        <p>
          {latest.filter
            ? `The filter is: ${latest.filter}.`
            : 'The last scan found no stack in the repos or the buckets.'}
        </p>
        {wholeFleet || (
          <Link href="/sources" className="button text-ink">
            See the sources
          </Link>
        )}
      </EmptyState>
    )
  return (
    <>
      {!body && <LoadingBar />}
      <Explorer fleet={latest} params={params} layOut={layOut} />
    </>
  )
}
