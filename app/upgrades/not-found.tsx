import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { EmptyState } from '@/components/ui/empty-state'

export default function UpgradeNotFound(): ReactNode {
  return (
    <EmptyState icon={SearchX} title="Not in use">
      <p>No scanned stack uses a binary, provider or module of that name.</p>
      <Link href="/upgrades" className="button text-ink">
        See all upgrades
      </Link>
    </EmptyState>
  )
}
