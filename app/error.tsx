'use client'

import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { EmptyState } from '@/components/ui/empty-state'

export default function PageError({ error }: { error: Error & { digest?: string } }): ReactNode {
  return (
    <EmptyState icon={TriangleAlert} title="This page could not be shown">
      <p>
        The database may be out of reach. Nothing stored is lost.
        {error.digest && (
          <>
            {' '}
            The server’s log has the cause, under <code className="code">{error.digest}</code>.
          </>
        )}
      </p>
      <button type="button" className="button text-ink" onClick={() => location.reload()}>
        Try again
      </button>
    </EmptyState>
  )
}
