'use client'

import NextLink from 'next/link'
import type { ComponentProps, ReactNode } from 'react'
import { useNavigation } from './use-navigation'

type LinkProps = Omit<ComponentProps<typeof NextLink>, 'href' | 'prefetch' | 'onNavigate'> & { href: string }

/** A link within the dashboard. It keeps the chosen target, and never prefetches: lists hold hundreds of these. */
export function Link({ href, replace, scroll, ...rest }: LinkProps): ReactNode {
  const { resolve, go } = useNavigation()
  const resolved = resolve(href)
  return (
    <NextLink
      href={resolved}
      prefetch={false}
      onNavigate={(event) => {
        event.preventDefault()
        go(resolved, { replace, scroll })
      }}
      {...rest}
    />
  )
}
