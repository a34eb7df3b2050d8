import type { ReactNode } from 'react'
import { Age } from '@/components/ui/age'
import { Card, Nothing } from '@/components/ui/card'
import { describeEvent } from '@/lib/dashboard/stack-details'
import type { StackEvent } from '@/lib/store/history'

export function History({ events }: { events: StackEvent[] }): ReactNode {
  return (
    <Card title="History">
      {events.length === 0 ? (
        <Nothing>No change is on record.</Nothing>
      ) : (
        <ol className="flex flex-col gap-2 px-4 py-3">
          {events.map((event, index) => (
            <li key={index} className="flex justify-between gap-3">
              {describeEvent(event)}{' '}
              <span className="text-muted">
                <Age of={event.at} />
              </span>
            </li>
          ))}
        </ol>
      )}
    </Card>
  )
}
