import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { EmptyState } from '@/components/ui/empty-state'

export default function NotFound(): ReactNode {
  return (
    <EmptyState icon={SearchX} title="No such page">
      <p>Nothing is at this address. Press / to jump to a stack.</p>
      <Link href="/" className="button text-ink">
        Go to the overview
      </Link>
    </EmptyState>
  )
}
