import type { ReactNode } from 'react'
import { formatNumber, plural } from '@/lib/common/text'
import type { ScanRecord } from '@/lib/store/scans'
import { Meter } from '../ui/meter'

export function ScanProgress({ scan: { status, tasks } }: { scan: ScanRecord }): ReactNode {
  return (
    <section
      aria-label="Scan progress"
      className="flex w-full flex-col gap-2 rounded-lg border bg-surface px-4 py-3 text-left"
    >
      <p role="status" className="font-medium text-ink">
        {status === 'requested'
          ? 'The scan is waiting for a worker.'
          : `Scanning: ${formatNumber(tasks.finished)} of ${plural(tasks.total, 'task')} finished.`}
      </p>
      <Meter label="The whole scan" done={tasks.finished} total={tasks.total} />
      {tasks.running.map(({ source, activity, done, total }, index) => (
        <p key={index} className="flex justify-between gap-4 text-muted">
          <span className="wrap-anywhere">{source ?? 'The fleet'}</span>{' '}
          <span className="whitespace-nowrap tabular-nums">
            {activity} {total > 0 && `${formatNumber(done)} of ${formatNumber(total)}`}
          </span>
        </p>
      ))}
    </section>
  )
}
