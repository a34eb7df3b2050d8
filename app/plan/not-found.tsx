import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { EmptyState } from '@/components/ui/empty-state'

export default function MigrationNotFound(): ReactNode {
  return (
    <EmptyState icon={SearchX} title="No such migration">
      <p>No saved migration has this name. It may have been deleted.</p>
      <Link href="/plan" className="button text-ink">
        See the current plan
      </Link>
    </EmptyState>
  )
}
