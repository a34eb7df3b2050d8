import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '../link'

export interface Crumb {
  href: string
  label: string
}

interface PageProps {
  title: ReactNode
  /** The page's answer, in a sentence or two. */
  lead?: ReactNode
  trail?: Crumb[]
  actions?: ReactNode
  children: ReactNode
}

export function Page({ title, lead, trail, actions, children }: PageProps): ReactNode {
  return (
    <div className="mx-auto flex w-full max-w-360 flex-col gap-4 px-6 pt-5 pb-12">
      <div className="flex items-end justify-between gap-8">
        <div className="min-w-0 wrap-anywhere">
          {trail && (
            <nav aria-label="Breadcrumb" className="mb-1 flex items-center gap-1 text-xs text-muted">
              {trail.map(({ href, label }) => (
                <span key={href} className="flex items-center gap-1">
                  <Link href={href} className="hover:text-ink hover:underline">
                    {label}
                  </Link>
                  <ChevronRight size={12} aria-hidden />
                </span>
              ))}
            </nav>
          )}
          <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
          {lead && <p className="mt-1 max-w-4xl text-muted">{lead}</p>}
        </div>
        {actions && <div className="flex shrink-0 items-center gap-2">{actions}</div>}
      </div>
      {children}
    </div>
  )
}

/** A wide column for the substance, and a narrow one for facts. */
export function Columns({ side, children }: { side: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-[minmax(0,1fr)_22rem] items-start gap-4">
      <div className="flex flex-col gap-4">{children}</div>
      <div className="flex flex-col gap-4">{side}</div>
    </div>
  )
}
