import type { ReactNode } from 'react'
import { scaleOf } from '@/lib/dashboard/version-spread'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { Assessment } from '@/lib/upgrades'

interface VersionProps {
  assessment: Assessment
  of: Release | string | null
}

/** A version, with the colour that it has in the graph. */
export function Version({ assessment, of }: VersionProps): ReactNode {
  const version = of === null || typeof of === 'string' ? of : formatRelease(of)
  return (
    <span className="whitespace-nowrap tabular-nums">
      <span className="mr-1.5 inline-block size-2 rounded-full" style={{ background: scaleOf(assessment)(version) }} />
      {version ?? 'unknown'}
    </span>
  )
}

export function VersionChange({
  assessment,
  from,
  to,
}: {
  assessment: Assessment
  from: VersionProps['of']
  to: VersionProps['of']
}): ReactNode {
  return (
    <span className="whitespace-nowrap">
      <Version assessment={assessment} of={from} /> <span className="mx-1 text-muted">→</span>{' '}
      <Version assessment={assessment} of={to} />
    </span>
  )
}
