import type { ReactNode } from 'react'
import { describeAge, formatMoment } from '@/lib/dashboard/age'

export function Age({ of }: { of: Date | string }): ReactNode {
  return (
    <time dateTime={new Date(of).toISOString()} title={formatMoment(of)} className="whitespace-nowrap">
      {describeAge(of, new Date())}
    </time>
  )
}
