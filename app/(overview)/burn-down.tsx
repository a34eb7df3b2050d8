import { area, curveStepAfter, line, scaleLinear } from 'd3'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Card } from '@/components/ui/card'
import { formatNumber } from '@/lib/common/text'
import { formatMoment } from '@/lib/dashboard/age'
import { burnDown, type BurnPoint } from '@/lib/dashboard/burn-down'
import { matchingStacks } from '@/lib/dashboard/stack-list'
import { stacksHref } from '@/lib/dashboard/urls'
import type { VersionChanges } from '@/lib/store/history'
import type { Assessment } from '@/lib/upgrades'

const [WIDTH, HEIGHT, MARGIN] = [318, 84, 5]

interface BurnDownProps {
  assessment: Assessment
  history: VersionChanges[]
  scannedAt: string
}

export function BurnDown({ assessment, history, scannedAt }: BurnDownProps): ReactNode {
  const { binary } = assessment.target
  // History records only the binary's version.
  if (!binary) return null
  const latest = { at: scannedAt, behind: matchingStacks(assessment, { only: ['behind'] }).length }
  const points = burnDown(history, binary, latest)
  const [first = latest] = points
  return (
    <Card
      title="Burn-down"
      action={
        <Link href={stacksHref({ only: 'behind' })} className="link">
          {formatNumber(latest.behind)} left to upgrade
        </Link>
      }
    >
      <div className="px-4 py-3 text-xs text-muted">
        {points.every(({ behind }) => behind === latest.behind) ? (
          <p>Unchanged since the first scan, on {formatMoment(first.at)}. The chart starts once that number changes.</p>
        ) : (
          <Chart points={points} first={first} latest={latest} />
        )}
      </div>
    </Card>
  )
}

function dayOf(moment: string): string {
  return moment.slice(0, 10)
}

function Chart({ points, first, latest }: { points: BurnPoint[]; first: BurnPoint; latest: BurnPoint }): ReactNode {
  const time = scaleLinear([Date.parse(first.at), Date.parse(latest.at)], [MARGIN, WIDTH - MARGIN])
  const height = scaleLinear([0, Math.max(...points.map(({ behind }) => behind))], [HEIGHT, MARGIN])
  const x = ({ at }: BurnPoint): number => time(Date.parse(at))
  const y = ({ behind }: BurnPoint): number => height(behind)
  const isOneDay = dayOf(first.at) === dayOf(latest.at)
  const describe = ({ at, behind }: BurnPoint): string => `${formatNumber(behind)} on ${formatMoment(at)}`
  return (
    <>
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        role="img"
        aria-label={`Stacks left to upgrade: ${describe(first)}, ${describe(latest)}`}
        className="overflow-visible border-b"
      >
        <path d={area(x, HEIGHT, y).curve(curveStepAfter).digits(1)(points) ?? ''} className="fill-accent/12" />
        <path
          d={line(x, y).curve(curveStepAfter).digits(1)(points) ?? ''}
          className="fill-none stroke-accent stroke-[1.5]"
        />
        {points.map((point, index) => (
          <circle
            key={index}
            cx={x(point)}
            cy={y(point)}
            r={3}
            className={point === latest ? 'fill-accent' : 'fill-transparent hover:fill-accent'}
          >
            <title>{describe(point)}</title>
          </circle>
        ))}
      </svg>
      <div className="mt-1.5 flex justify-between tabular-nums">
        {[first, latest].map(({ at, behind }, index) => (
          <span key={index}>
            <span className="font-medium text-ink">{formatNumber(behind)}</span>{' '}
            {isOneDay ? `at ${formatMoment(at).slice(11)}` : `on ${dayOf(at)}`}
          </span>
        ))}
      </div>
    </>
  )
}
