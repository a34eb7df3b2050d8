import type { ReactNode } from 'react'
import { scaleOf } from '@/lib/dashboard/version-spread'
import type { FleetView } from '@/lib/readiness/fleet-view'
import { formatRelease, type Release } from '@/lib/terraform/version'

interface VersionProps {
  view: FleetView
  of: Release | string | null
}

/** A version, with the colour that it has in the graph. */
export function Version({ view, of }: VersionProps): ReactNode {
  const version = of === null || typeof of === 'string' ? of : formatRelease(of)
  return (
    <span className="whitespace-nowrap tabular-nums">
      <span className="mr-1.5 inline-block size-2 rounded-full" style={{ background: scaleOf(view)(version) }} />
      {version ?? 'unknown'}
    </span>
  )
}

export function VersionChange({
  view,
  from,
  to,
}: {
  view: FleetView
  from: VersionProps['of']
  to: VersionProps['of']
}): ReactNode {
  return (
    <span className="whitespace-nowrap">
      <Version view={view} of={from} /> <span className="mx-1 text-muted">→</span> <Version view={view} of={to} />
    </span>
  )
}
