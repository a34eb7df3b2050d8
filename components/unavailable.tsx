import { Crosshair } from 'lucide-react'
import type { ReactNode } from 'react'
import type { PageContext } from '@/lib/dashboard/context'
import { DefaultTargetButton } from './default-target-button'
import { FirstScan } from './scan/first-scan'
import { EmptyState } from './ui/empty-state'

/** What a page shows in place of itself: `if (context.kind !== 'ready') return <Unavailable context={context} />`. */
export function Unavailable({ context }: { context: Exclude<PageContext, { kind: 'ready' }> }): ReactNode {
  if (context.kind === 'empty') return <FirstScan />
  return (
    <EmptyState icon={Crosshair} title="That target cannot be used">
      <p>{context.message}</p>
      <DefaultTargetButton />
    </EmptyState>
  )
}
