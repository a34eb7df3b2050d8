import { Fragment, type ReactNode } from 'react'
import type { FleetView } from '@/lib/analysis'
import { formatNumber } from '@/lib/common/text'
import { stackHref } from '@/lib/dashboard/urls'
import { Link } from './link'
import { Pill } from './ui/pill'

const PARTNER = 'partner:'

/** A stack or, as it has no page, a partner's name. `name` is for a stack that has left the fleet. */
export function StackLink({ view, id, name }: { view: FleetView; id: string; name?: string }): ReactNode {
  if (id.startsWith(PARTNER))
    return (
      <span className="wrap-anywhere">
        <span className="font-medium">{id.slice(PARTNER.length)}</span> <Pill>partner</Pill>
      </span>
    )
  return (
    <Link href={stackHref(id)} className="link inline-block font-medium wrap-anywhere">
      {view.byId.get(id)?.name ?? name ?? id}
    </Link>
  )
}

interface StackLinksProps {
  view: FleetView
  ids: readonly string[]
  limit?: number
  /** Where all of them are listed. */
  allHref?: string
}

export function StackLinks({ view, ids, limit = 3, allHref }: StackLinksProps): ReactNode {
  const more = `${formatNumber(ids.length - limit)} more`
  return (
    <>
      {ids.slice(0, limit).map((id, index) => (
        <Fragment key={id}>
          {index > 0 && ', '}
          <StackLink view={view} id={id} />
        </Fragment>
      ))}
      {ids.length > limit && ' and '}
      {ids.length > limit &&
        (allHref ? (
          <Link href={allHref} className="link whitespace-nowrap">
            {more}
          </Link>
        ) : (
          more
        ))}
    </>
  )
}
