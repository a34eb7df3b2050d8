'use client'

import { usePathname } from 'next/navigation'
import type { ReactNode } from 'react'
import { Link } from '../link'
import { PAGES } from './pages'

export function Navigation(): ReactNode {
  const section = `/${usePathname().split('/')[1]}`
  return (
    <nav aria-label="Pages" className="flex gap-0.5">
      {PAGES.map(({ href, label }) => (
        <Link
          key={href}
          href={href}
          aria-current={href === section ? 'page' : undefined}
          className="rounded-md px-1.5 py-1.5 xl:px-2.5 font-medium text-muted hover:text-ink aria-[current]:bg-raised aria-[current]:text-ink"
        >
          {label}
        </Link>
      ))}
    </nav>
  )
}
