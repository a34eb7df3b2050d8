import { Check, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Nothing } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { Version } from '@/components/version'
import { listOf, plural } from '@/lib/common/text'
import {
  admissionAt,
  binaryToShow,
  constraintsOf,
  latestAfter,
  optionsAt,
  type RefRow,
  releasesToShow,
} from '@/lib/dashboard/module-usage'
import { paginate } from '@/lib/dashboard/paging'
import { compareHref, moduleParam } from '@/lib/dashboard/urls'
import { wholeFleetHref } from '@/lib/dashboard/whole-fleet'
import { formatRelease } from '@/lib/terraform/version'
import type { TagsProps } from './tags-props'

export function TagTable({ rows, ...props }: TagsProps & { rows: RefRow[] }): ReactNode {
  const { assessment, usage, params } = props
  const target = binaryToShow(assessment)
  const paged = paginate(rows, params.get('page'), 30)
  return (
    <div className="overflow-clip rounded-lg border bg-surface">
      <table aria-label="Tags" className="data-table">
        <thead>
          <tr>
            <th scope="col">Tag</th>
            <th scope="col">Date</th>
            <th scope="col">Used by</th>
            <th scope="col">required_version</th>
            {releasesToShow(usage, target, assessment.view.policy).map((release) => (
              <th key={formatRelease(release)} scope="col" className="text-center">
                <Version assessment={assessment} of={release} /> {release === assessment.target.binary && '(target)'}
              </th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody>
          {paged.items.map((row) => (
            <Row key={row.ref} row={row} {...props} />
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <Nothing>No tag matches.</Nothing>}
      <Pagination paged={paged} params={params} of="refs" />
    </div>
  )
}

function Row({ assessment, usage, params, row: { ref, tag, stackCount } }: TagsProps & { row: RefRow }): ReactNode {
  const subfolder = moduleParam(params)
  const { view } = assessment
  const target = binaryToShow(assessment)
  const options = optionsAt(view, usage, ref, target.tool)
  const latest = latestAfter(usage, ref)
  const constraints = options.length > 0 ? listOf(constraintsOf(options), 3) || 'any' : '–'
  return (
    <tr>
      <th scope="row" className="wrap-anywhere">
        <span className="mr-1 font-mono font-semibold">{ref}</span>{' '}
        {usage.latest.includes(ref) && <Pill tone="accent">Latest</Pill>}{' '}
        {!tag && usage.catalogue && <Pill tone="warning">Not a tag</Pill>}{' '}
        {tag?.movedFrom && <Pill tone="danger">Moved from {tag.movedFrom.slice(0, 7)}</Pill>}
      </th>
      <td className="whitespace-nowrap text-muted tabular-nums">{tag?.date?.slice(0, 10) ?? '–'}</td>
      <td className="whitespace-nowrap">
        {stackCount > 0 ? (
          <Link
            href={wholeFleetHref(view, params, { module: `${usage.id}${subfolder ? `//${subfolder}` : ''}@${ref}` })}
            className="link"
          >
            {plural(stackCount, 'stack')}
          </Link>
        ) : (
          <span className="text-muted">–</span>
        )}
      </td>
      <td className="font-mono text-xs leading-5 wrap-anywhere">{constraints}</td>
      {releasesToShow(usage, target, view.policy).map((release) => (
        <td key={formatRelease(release)} className="text-center whitespace-nowrap">
          <Admission {...admissionAt(view, usage, ref, release)} />
        </td>
      ))}
      <td className="text-right whitespace-nowrap">
        {tag && latest && ref !== latest && (
          <Link
            href={compareHref(usage.id, subfolder, ref, latest)}
            aria-label={`Compare with latest: ${ref}`}
            className="link"
          >
            Compare with latest
          </Link>
        )}
      </td>
    </tr>
  )
}

function Admission({ admitting, total }: { admitting: number; total: number }): ReactNode {
  if (total === 0) return <span className="text-muted">–</span>
  if (admitting === total) return <Check size={15} role="img" aria-label="allows" className="inline text-success" />
  if (admitting === 0) return <X size={15} role="img" aria-label="does not allow" className="inline text-muted" />
  return (
    <span className="text-xs text-warning">
      {admitting} of {total} modules
    </span>
  )
}
