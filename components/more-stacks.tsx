'use client'

import { Fragment, type ReactNode, useState } from 'react'
import { formatNumber } from '@/lib/common/text'
import { stackHref } from '@/lib/dashboard/urls'
import { Link } from './link'

/** The end of a list of stacks, which opens in place. A partner has no id. */
export function MoreStacks({ stacks }: { stacks: [name: string, id: string | null][] }): ReactNode {
  const [isOpen, setOpen] = useState(false)
  if (!isOpen)
    return (
      <>
        {' and '}
        <button type="button" className="link whitespace-nowrap" onClick={() => setOpen(true)}>
          {formatNumber(stacks.length)} more
        </button>
      </>
    )
  return stacks.map(([name, id]) => (
    <Fragment key={id ?? name}>
      {', '}
      {id === null ? (
        name
      ) : (
        <Link href={stackHref(id)} className="link inline-block font-medium wrap-anywhere">
          {name}
        </Link>
      )}
    </Fragment>
  ))
}
