import { ArrowDown } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Card, Nothing } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Prose } from '@/components/ui/prose'
import { plural } from '@/lib/common/text'
import { fixesOf } from '@/lib/dashboard/overview'
import { paginate } from '@/lib/dashboard/paging'
import { hrefOf, stackHref, stacksHref } from '@/lib/dashboard/urls'
import { type Assessment, heldRefs } from '@/lib/upgrades'

export function Fixes({ assessment, params }: { assessment: Assessment; params: URLSearchParams }): ReactNode {
  const byUnblocked = params.get('rank') === 'unblocked'
  const paged = paginate(fixesOf(assessment, byUnblocked), params.get('fixes'), 6)
  const heldTags = heldRefs(assessment).length
  return (
    <Card
      id="fixes"
      title="Fixes that the most stacks need"
      action={
        heldTags > 0 && (
          <Link href="/modules#backports" className="link">
            Backport or adopt {plural(heldTags, 'module tag')}?
          </Link>
        )
      }
    >
      {paged.total === 0 ? (
        <Nothing>No known blocker is left to fix.</Nothing>
      ) : (
        <table className="data-table">
          <thead>
            <tr>
              <th scope="col">Fix</th>
              <RankHeader
                label="Stacks affected"
                href={hrefOf('', { rank: null, fixes: null }, params)}
                isRanked={!byUnblocked}
              />
              <RankHeader
                label="Stacks unblocked"
                href={hrefOf('', { rank: 'unblocked', fixes: null }, params)}
                isRanked={byUnblocked}
              />
            </tr>
          </thead>
          <tbody>
            {paged.items.map(({ key, title, stack, helps, unblocks }) => (
              <tr key={key}>
                <th scope="row" className="wrap-anywhere">
                  <Link
                    href={stack && assessment.byId.has(stack) ? stackHref(stack) : stacksHref({ fix: key })}
                    className="hover:text-accent"
                  >
                    <Prose text={title} />
                  </Link>
                </th>
                <td className="text-right tabular-nums">
                  <Link href={stacksHref({ fix: key })} className="link">
                    {plural(helps.length, 'stack')}
                  </Link>
                </td>
                <td className="text-right tabular-nums">
                  {unblocks > 0 ? (
                    <Link href={stacksHref({ 'unblocked-by': key })} className="link">
                      {plural(unblocks, 'stack')}
                    </Link>
                  ) : (
                    <span className="text-muted">–</span>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Pagination paged={paged} params={params} of="fixes" name="fixes" anchor="fixes" />
    </Card>
  )
}

function RankHeader({ label, href, isRanked }: { label: string; href: string; isRanked: boolean }): ReactNode {
  return (
    <th scope="col" aria-sort={isRanked ? 'descending' : undefined} className="w-36 text-right">
      <Link href={href} scroll={false} className="inline-flex items-center gap-1 hover:text-ink">
        {isRanked && <ArrowDown size={12} aria-hidden />}
        {label}
      </Link>
    </th>
  )
}
