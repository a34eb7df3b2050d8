import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Card } from '@/components/ui/card'
import { formatNumber, plural } from '@/lib/common/text'
import { stacksHref } from '@/lib/dashboard/urls'
import { scaleOf, versionBars } from '@/lib/dashboard/version-spread'
import type { Assessment } from '@/lib/upgrades'

export function VersionSpread({ assessment }: { assessment: Assessment }): ReactNode {
  const bars = versionBars(assessment)
  const most = Math.max(...bars.map(({ count }) => count))
  return (
    <Card
      title="Versions"
      action={
        <Link href="/graph" className="link">
          In the graph
        </Link>
      }
    >
      <ul className="p-2">
        {bars.map(({ label, newest, count }) => (
          <li key={label}>
            <Link
              href={stacksHref({ version: label })}
              aria-label={`${label}: ${plural(count, 'stack')}`}
              className="grid h-6 grid-cols-[4.75rem_1fr_2.75rem] items-center gap-2 rounded-md px-2 tabular-nums hover:bg-raised"
            >
              <span className="truncate">{label}</span>
              <span
                className="h-2.5 min-w-1 rounded-xs"
                style={{ width: `${(100 * count) / most}%`, background: scaleOf(assessment)(newest) }}
              />
              <span className="text-right text-muted">{formatNumber(count)}</span>
            </Link>
          </li>
        ))}
      </ul>
    </Card>
  )
}
