'use client'

import NextLink, { useLinkStatus } from 'next/link'
import { useSearchParams } from 'next/navigation'
import type { ComponentProps, ReactNode } from 'react'
import { withTarget } from '@/lib/dashboard/urls'
import { LoadingBar } from './ui/loading-bar'

type LinkProps = Omit<ComponentProps<typeof NextLink>, 'href' | 'prefetch'> & { href: string }

/** A link within the dashboard. It keeps the chosen target, and never prefetches: lists hold hundreds of these. */
export function Link({ href, children, ...rest }: LinkProps): ReactNode {
  const target = useSearchParams().get('target')
  return (
    <NextLink href={withTarget(href, target)} prefetch={false} {...rest}>
      {children}
      <Pending />
    </NextLink>
  )
}

function Pending(): ReactNode {
  return useLinkStatus().pending && <LoadingBar />
}
