import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { EmptyState } from '@/components/ui/empty-state'

export default function ModuleNotFound(): ReactNode {
  return (
    <EmptyState icon={SearchX} title="No such module">
      <p>No scanned code uses this module, and tfleet.yaml does not list its repo.</p>
      <Link href="/modules" className="button text-ink">
        See all modules
      </Link>
    </EmptyState>
  )
}
