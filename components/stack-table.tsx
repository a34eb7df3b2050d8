import { ArrowDown, ArrowUp, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Versions } from '@/lib/analysis'
import { formatNumber } from '@/lib/common/text'
import { nextActionOf } from '@/lib/dashboard/next-action'
import { paginate } from '@/lib/dashboard/paging'
import { hrefOf, stackHref } from '@/lib/dashboard/urls'
import { parseSort, type SortColumn, sortStacks } from '@/lib/reports/sort'
import { type Assessment, ruleTitle, type StackAssessment } from '@/lib/upgrades'
import { Link } from './link'
import { Nothing } from './ui/card'
import { Pagination } from './ui/pagination'
import { Prose } from './ui/prose'
import { VerdictBadge } from './verdict'
import { Version } from './version'

interface StackTableProps {
  assessment: Assessment
  stacks: readonly StackAssessment[]
  params: URLSearchParams
}

export function StackTable({ assessment, stacks, params }: StackTableProps): ReactNode {
  const paged = paginate(sortStacks(stacks, parseSort(params.get('sort')), assessment.target), params.get('page'))
  return (
    <div className="overflow-clip rounded-lg border bg-surface">
      <table aria-label="Stacks" className="data-table table-fixed">
        <thead>
          <tr>
            <SortHeader params={params} column="name" label="Stack" className="w-[23%]" />
            <SortHeader params={params} column="verdict" label="Verdict" className="w-30" />
            <SortHeader params={params} column="version" label="Version" className="w-44" />
            <th scope="col">Next action</th>
            <SortHeader params={params} column="environment" label="Environment" className="w-26" />
            <SortHeader params={params} column="repo" label="Repo" className="w-[8%]" />
            <SortHeader params={params} column="owner" label="Owner" className="w-[14%]" />
          </tr>
        </thead>
        <tbody>
          {paged.items.map((stack) => (
            <Row key={stack.facts.id} assessment={assessment} stack={stack} />
          ))}
        </tbody>
      </table>
      {stacks.length === 0 && (
        <div className="border-t py-8 text-center">
          <Nothing>No stack matches.</Nothing>
        </div>
      )}
      <Pagination paged={paged} params={params} of="stacks" />
    </div>
  )
}

function SortHeader({
  params,
  column,
  label,
  className,
}: {
  params: URLSearchParams
  column: SortColumn
  label: string
  className: string
}): ReactNode {
  const sort = parseSort(params.get('sort'))
  const isSorted = sort.column === column
  const Arrow = sort.descending ? ArrowDown : ArrowUp
  return (
    <th
      scope="col"
      aria-sort={isSorted ? (sort.descending ? 'descending' : 'ascending') : undefined}
      className={className}
    >
      <Link
        href={hrefOf('', { sort: isSorted && !sort.descending ? `-${column}` : column, page: null }, params)}
        scroll={false}
        className="inline-flex items-center gap-1 hover:text-ink"
      >
        {label}
        {isSorted && <Arrow size={12} aria-hidden />}
      </Link>
    </th>
  )
}

function basisOf({ basis, confirmed }: Versions): string | null {
  if (basis === null) return null
  return basis === 'state' ? 'from state' : `${basis}${confirmed ? ', applied' : ' only'}`
}

function Row({ assessment, stack }: { assessment: Assessment; stack: StackAssessment }): ReactNode {
  const {
    id,
    name,
    versions,
    environment,
    stack: { code },
  } = stack.facts
  const { short, further, hazard } = nextActionOf(stack)
  return (
    <tr>
      <th scope="row">
        <Link href={stackHref(id)} className="font-medium wrap-anywhere hover:text-accent hover:underline">
          {name}
        </Link>
      </th>
      <td>
        <VerdictBadge verdict={stack.verdict} />
      </td>
      <td>
        <span className="inline-block min-w-17">
          <Version assessment={assessment} of={stack.current} />
        </span>{' '}
        <span className="text-xs whitespace-nowrap text-muted">{assessment.target.binary && basisOf(versions)}</span>
      </td>
      <td>
        <div className="line-clamp-3 wrap-anywhere" title={short.replaceAll('`', '')}>
          <Prose text={short} />{' '}
          {further > 0 && <span className="whitespace-nowrap text-muted">+{formatNumber(further)} more</span>}
        </div>
        {hazard && (
          <div className="text-xs text-danger">
            <TriangleAlert size={12} className="mr-1 inline align-[-1px]" aria-hidden />
            {ruleTitle(hazard.rule)}
          </div>
        )}
      </td>
      <Label text={environment} />
      <Label text={code?.repo} />
      <Owners owners={assessment.view.ownersOf(id)} />
    </tr>
  )
}

/** Owners mostly share an organisation, so that part is cut short before the team's name is. */
function Owners({ owners }: { owners: string[] }): ReactNode {
  const [first] = owners
  if (!first) return <Label text={null} />
  const team = first.slice(first.indexOf('/') + 1)
  return (
    <td title={owners.join(', ')} className="text-muted">
      <div className="flex">
        <span className="truncate">{first.slice(0, -team.length)}</span>
        <span className="max-w-4/5 shrink-0 truncate">{team}</span>
        {owners.length > 1 && <span className="ml-1">+{owners.length - 1}</span>}
      </div>
    </td>
  )
}

function Label({ text }: { text: string | null | undefined }): ReactNode {
  return (
    <td title={text ?? undefined} className="truncate text-muted">
      {text || '–'}
    </td>
  )
}
