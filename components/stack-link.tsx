import { Fragment, type ReactNode } from 'react'
import type { FleetView } from '@/lib/analysis'
import { formatNumber } from '@/lib/common/text'
import { stackHref } from '@/lib/dashboard/urls'
import { Link } from './link'
import { MoreStacks } from './more-stacks'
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
  /** Where all of them are listed. Without it the rest open in place. */
  allHref?: string
  /** For a saved plan, whose stacks may have left the fleet. */
  nameOf?(id: string): string
}

export function StackLinks({
  view,
  ids,
  limit = 3,
  allHref,
  nameOf = (id) => view.nameOf(id),
}: StackLinksProps): ReactNode {
  const rest = ids.slice(limit)
  return (
    <>
      {ids.slice(0, limit).map((id, index) => (
        <Fragment key={id}>
          {index > 0 && ', '}
          <StackLink view={view} id={id} name={nameOf(id)} />
        </Fragment>
      ))}
      {rest.length > 0 && allHref && (
        <>
          {' and '}
          <Link href={allHref} className="link whitespace-nowrap">
            {formatNumber(rest.length)} more
          </Link>
        </>
      )}
      {rest.length > 0 && !allHref && (
        <MoreStacks stacks={rest.map((id) => [nameOf(id), id.startsWith(PARTNER) ? null : id])} />
      )}
    </>
  )
}
