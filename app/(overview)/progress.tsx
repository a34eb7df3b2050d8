import clsx from 'clsx'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { VERDICT_LOOKS, VerdictIcon } from '@/components/verdict'
import { formatNumber } from '@/lib/common/text'
import { stacksHref } from '@/lib/dashboard/urls'
import { type Assessment, countOf } from '@/lib/upgrades'
import { VERDICT_MEANINGS, VERDICTS, verdictSummary } from '@/lib/upgrades/verdicts'

export function Progress({ assessment: { stacks } }: { assessment: Assessment }): ReactNode {
  const counts = VERDICTS.toReversed().map((verdict) => ({ verdict, count: countOf(stacks, verdict) }))
  return (
    <section aria-label="Progress" className="rounded-lg border bg-surface p-2">
      <div aria-hidden className="m-2 flex h-2 gap-0.5 overflow-clip rounded-full">
        {counts
          .filter(({ count }) => count > 0)
          .map(({ verdict, count }) => (
            <span key={verdict} className={clsx('min-w-1', VERDICT_LOOKS[verdict].fill)} style={{ flex: count }} />
          ))}
      </div>
      <div className="grid grid-cols-5">
        {counts.map(({ verdict, count }) => (
          <Link
            key={verdict}
            href={stacksHref({ verdict })}
            title={VERDICT_MEANINGS[verdict]}
            className="rounded-md px-2 py-1.5 hover:bg-raised"
          >
            <span className="flex flex-wrap items-center gap-x-1.5 font-medium">
              <span className="mr-1 text-2xl font-semibold tracking-tight tabular-nums">{formatNumber(count)}</span>{' '}
              <VerdictIcon verdict={verdict} />
              {VERDICT_LOOKS[verdict].label}
            </span>{' '}
            <span className="block text-xs text-muted">{verdictSummary(verdict)}</span>
          </Link>
        ))}
      </div>
    </section>
  )
}
