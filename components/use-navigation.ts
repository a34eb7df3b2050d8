import { usePathname, useRouter, useSearchParams } from 'next/navigation'
import { useTransition } from 'react'
import { hrefOf, type ParamChanges, withTarget } from '@/lib/dashboard/urls'

interface Navigation {
  params: URLSearchParams
  isPending: boolean
  /** Opens another page, with the chosen target. */
  open(href: string): void
  /** Changes this page's query, and goes back to the first page of its list. */
  change(changes: ParamChanges, history?: 'push' | 'replace'): void
}

export function useNavigation(): Navigation {
  const router = useRouter()
  const path = usePathname()
  const params = useSearchParams()
  const [isPending, startTransition] = useTransition()
  return {
    params,
    isPending,
    open: (href) => startTransition(() => router.push(withTarget(href, params.get('target')))),
    change: (changes, history = 'push') =>
      startTransition(() => router[history](hrefOf(path, { page: null, ...changes }, params), { scroll: false })),
  }
}
