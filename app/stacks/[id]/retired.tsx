import type { ReactNode } from 'react'
import { Callout } from '@/components/ui/callout'
import { Page } from '@/components/ui/page'
import { formatMoment } from '@/lib/dashboard/age'
import type { StackEvent } from '@/lib/store/history'
import { History } from './history'

interface RetiredProps {
  name: string
  /** Null when its state is still there, and tfleet.yaml retires it. */
  since: string | null
  events: StackEvent[]
}

export function Retired({ name, since, events }: RetiredProps): ReactNode {
  return (
    <Page title={name} trail={[{ href: '/stacks', label: 'Stacks' }]}>
      <Callout>
        <p>
          <strong className="font-semibold">This stack is retired.</strong>{' '}
          {since
            ? `The scan of ${formatMoment(since)} found neither its code nor its state.`
            : 'Its state is listed under “retired” in tfleet.yaml.'}{' '}
          It takes no part in verdicts or plans.
        </p>
      </Callout>
      <History events={events} />
    </Page>
  )
}
