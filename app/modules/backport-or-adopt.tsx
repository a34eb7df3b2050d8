import { ChevronDown, ChevronUp } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import { BackportRecipe } from '@/components/backport'
import { Link } from '@/components/link'
import { Card } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { Prose } from '@/components/ui/prose'
import { formatNumber, plural } from '@/lib/common/text'
import { paginate } from '@/lib/dashboard/paging'
import { type CostLine, costLines, tagRowId } from '@/lib/dashboard/tag-advice'
import { compareHref, hrefOf, stacksHref, tagsHref } from '@/lib/dashboard/urls'
import type { AdoptionCost, Assessment, TagRow } from '@/lib/upgrades'
import { ChangeRefs } from './change-refs'

const ADVICE: Record<TagRow['advice'], ReactNode> = {
  'change-refs': <Pill tone="success">Change refs</Pill>,
  backport: <Pill tone="accent">Backport</Pill>,
  adopt: <Pill tone="success">Adopt</Pill>,
  release: <Pill tone="warning">New release</Pill>,
}

const COST_COLOURS: Record<CostLine['severity'], string> = {
  loss: 'text-danger',
  work: 'text-warning',
  none: 'text-muted',
}
const HEADINGS = ['Tag in use', 'Blocks', 'Advice', 'Backport the constraint', 'Adopt the nearest', 'Adopt the latest']
const MOST_TAGS = 3

export function BackportOrAdopt({
  assessment,
  rows,
  params,
}: {
  assessment: Assessment
  rows: TagRow[]
  params: URLSearchParams
}): ReactNode {
  const paged = paginate(rows, params.get('page'), 10)
  return (
    <Card
      id="backports"
      title="Backport or adopt?"
      count={paged.total}
      hint="Ranked by the number of stacks that each unblocks. A backport is a patch release that changes nothing but required_version."
    >
      <table className="data-table">
        <thead>
          <tr>
            {HEADINGS.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {paged.items.map((row) => (
            <Row key={tagRowId(row)} assessment={assessment} row={row} params={params} />
          ))}
        </tbody>
      </table>
      <Pagination paged={paged} params={params} of="tags" anchor="backports" />
    </Card>
  )
}

function Row({ assessment, row, params }: { assessment: Assessment; row: TagRow; params: URLSearchParams }): ReactNode {
  const { repo, ref, stacks, stacksUnblocked, backport, whyNoBackport, stacksBeyondBackport, advice } = row
  const id = tagRowId(row)
  const isOpen = params.get('backport') === id
  const Chevron = isOpen ? ChevronUp : ChevronDown
  return (
    <>
      <tr>
        <th scope="row" className="max-w-72 wrap-anywhere">
          <Link href={tagsHref(repo)} className="block hover:text-accent">
            <span className="font-mono font-semibold">{ref ?? 'HEAD'}</span>{' '}
            <span className="block text-xs text-muted">{repo}</span>
          </Link>
        </th>
        <td className="whitespace-nowrap">
          <Link href={stacksHref({ module: id })} className="link">
            {plural(stacks.length, 'stack')}
          </Link>
          <div className="text-xs text-muted">unblocks {formatNumber(stacksUnblocked)}</div>
        </td>
        <td>{ADVICE[advice]}</td>
        <td className="max-w-64 wrap-anywhere">
          {backport && (
            <Link
              href={hrefOf('', { backport: isOpen ? null : id }, params)}
              scroll={false}
              aria-expanded={isOpen}
              className="block hover:text-accent"
            >
              <span className="font-mono">{backport.tag}</span>{' '}
              {backport.from !== ref && (
                <span className="block text-xs text-muted">of {backport.from}, which has the same code</span>
              )}{' '}
              <span className="flex items-center gap-1 text-xs text-accent">
                Diff and commands <Chevron size={12} aria-hidden />
              </span>
            </Link>
          )}
          {advice === 'change-refs' && <span className="text-muted">The release exists.</span>}
          {whyNoBackport && advice !== 'change-refs' && (
            <p className="text-xs text-muted">
              Not enough{backport && ` for ${plural(stacksBeyondBackport.length, 'stack')}`}:{' '}
              <Prose text={whyNoBackport} />
            </p>
          )}
        </td>
        <Adoption row={row} cost={row.nearest} />
        <Adoption row={row} cost={row.latest} />
      </tr>
      {advice === 'change-refs' && (
        <tr className="border-t-0 hover:bg-surface">
          <td colSpan={HEADINGS.length}>
            <ChangeRefs assessment={assessment} row={row} />
          </td>
        </tr>
      )}
      {isOpen && backport && (
        <tr className="border-t-0 hover:bg-surface">
          <td colSpan={HEADINGS.length}>
            <BackportRecipe backport={backport} />
          </td>
        </tr>
      )}
    </>
  )
}

function Adoption({ row: { repo, ref }, cost }: { row: TagRow; cost: AdoptionCost }): ReactNode {
  return (
    <td className="max-w-64 wrap-anywhere">
      {cost.tags.slice(0, MOST_TAGS).map((tag, index) => (
        <Fragment key={tag}>
          {index > 0 && ', '}
          <Link href={compareHref(repo, null, ref, tag)} title="Compare the tags" className="link font-mono">
            {tag}
          </Link>
        </Fragment>
      ))}
      {cost.tags.length > MOST_TAGS && ` and ${cost.tags.length - MOST_TAGS} more`}
      {costLines(cost).map(({ text, severity }) => (
        <div key={text} className={`text-xs ${COST_COLOURS[severity]}`}>
          {text}
        </div>
      ))}
    </td>
  )
}
