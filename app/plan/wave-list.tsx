import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Meter } from '@/components/ui/meter'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import { pageHolding, paginate } from '@/lib/dashboard/paging'
import type { BoardWave, Section } from '@/lib/dashboard/plan-board'
import { hrefOf } from '@/lib/dashboard/urls'
import type { BoardProps } from './board-props'

const WAVES_PER_PAGE = 8

export function WaveList({
  board: { plan, waves, migration },
  params,
  section,
}: BoardProps & { section: Section }): ReactNode {
  const chosen = waves.findIndex((wave) => wave === section)
  const paged = paginate(waves, params.get('waves') ?? pageHolding(chosen, WAVES_PER_PAGE), WAVES_PER_PAGE)
  const hrefFor = (wave: string | number): string => hrefOf('/plan', { migration: migration?.name, wave })
  return (
    <nav aria-label="Waves" className="overflow-clip rounded-lg border bg-surface">
      <ol className="flex flex-col gap-0.5 p-1.5">
        {plan.releases.length > 0 && (
          <Entry
            href={hrefFor('releases')}
            isCurrent={section === 'releases'}
            title="First: module releases"
            figure={formatNumber(plan.releases.length)}
          />
        )}
        {paged.items.map((wave) => (
          <Entry
            key={wave.number}
            href={hrefFor(wave.number)}
            isCurrent={wave === section}
            title={`Wave ${wave.number}`}
            figure={`${migration ? `${formatNumber(wave.done)} of ` : ''}${plural(wave.steps.length, 'step')}`}
            isDone={wave.done === wave.steps.length}
          >
            <WaveDetails wave={wave} isSaved={migration !== null} />
          </Entry>
        ))}
        {plan.unplanned.length > 0 && (
          <Entry
            href={hrefFor('unplanned')}
            isCurrent={section === 'unplanned'}
            title="Not planned"
            figure={plural(plan.unplanned.length, 'stack')}
          />
        )}
      </ol>
      <Pagination paged={paged} params={params} of="waves" name="waves" />
    </nav>
  )
}

interface EntryProps {
  href: string
  isCurrent: boolean
  title: string
  figure: string
  isDone?: boolean
  children?: ReactNode
}

function Entry({ href, isCurrent, title, figure, isDone, children }: EntryProps): ReactNode {
  return (
    <li>
      <Link
        href={href}
        scroll={false}
        aria-current={isCurrent || undefined}
        className="flex flex-col gap-1 rounded-md px-2.5 py-2 hover:bg-page aria-[current]:bg-raised"
      >
        <span className="flex items-center gap-1.5">
          <span className="font-medium">{title}</span>{' '}
          {isDone && <Check size={14} role="img" aria-label="done" className="text-success" />}
          <span className="ml-auto text-muted tabular-nums">{figure}</span>
        </span>{' '}
        {children}
      </Link>
    </li>
  )
}

function WaveDetails({
  wave: { number, destinations, steps, done, gone, unsafe },
  isSaved,
}: {
  wave: BoardWave
  isSaved: boolean
}): ReactNode {
  const moves = destinations.slice(0, 2).map(({ to, count }) => `${formatNumber(count)} to ${to}`)
  const others = destinations.slice(2).reduce((sum, { count }) => sum + count, 0)
  if (others > 0) moves.push(plural(others, 'other'))
  return (
    <>
      <span className="text-xs text-muted">{listOf(moves)}</span>
      {isSaved && <Meter label={`Wave ${number}`} done={done} total={steps.length} />}
      {gone > 0 && <span className="text-xs text-muted">{formatNumber(gone)} left the fleet</span>}
      {unsafe > 0 && (
        <span>
          <Pill tone="danger">{formatNumber(unsafe)} not safe</Pill>
        </span>
      )}
    </>
  )
}
