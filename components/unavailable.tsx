import { Crosshair, Radar } from 'lucide-react'
import NextLink from 'next/link'
import type { ReactNode } from 'react'
import type { PageContext } from '@/lib/dashboard/context'
import { EmptyState } from './ui/empty-state'

/** What a page shows in place of itself: `if (context.kind !== 'ready') return <Unavailable context={context} />`. */
export function Unavailable({ context }: { context: Exclude<PageContext, { kind: 'ready' }> }): ReactNode {
  if (context.kind === 'empty')
    return (
      <EmptyState icon={Radar} title="No scan yet">
        The first scan has not finished.
      </EmptyState>
    )
  return (
    <EmptyState icon={Crosshair} title="That target cannot be used">
      <p>{context.message}</p>
      <NextLink href="?" prefetch={false} className="button text-ink">
        Use the default target
      </NextLink>
    </EmptyState>
  )
}
