import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { EmptyState } from '@/components/ui/empty-state'

export default function StackNotFound(): ReactNode {
  return (
    <EmptyState icon={SearchX} title="No such stack">
      <p>No scan has seen a stack with this id. Press / to search by name, path or state key.</p>
      <Link href="/stacks" className="button text-ink">
        See all stacks
      </Link>
    </EmptyState>
  )
}
