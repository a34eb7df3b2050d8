'use client'

import { usePathname, useRouter, useSearchParams } from 'next/navigation'
import { createContext, type ReactNode, use, useOptimistic, useTransition } from 'react'
import { required } from '@/lib/common/collections'
import { hrefOf, type ParamChanges, resolveLink } from '@/lib/dashboard/urls'
import { LoadingBar } from './ui/loading-bar'

export interface NavigationOptions {
  replace?: boolean
  scroll?: boolean
}

interface Navigation {
  /** This page's query, with the changes that the server has not answered yet. */
  params: URLSearchParams
  isPending: boolean
  /** Where a link leads, given those changes and the chosen target. */
  resolve(href: string): string
  /** @param href one that `resolve` gave */
  go(href: string, options?: NavigationOptions): void
  /** Changes this page's query, and goes back to the first page of its list. */
  change(changes: ParamChanges, history?: 'push' | 'replace'): void
  /** Changes the target, also of a page that is still on its way. */
  chooseTarget(target: string | null): void
  /** Renders the page again, from the newest scan. */
  refresh(): void
}

const NavigationContext = createContext<Navigation | null>(null)

export function useNavigation(): Navigation {
  return required(use(NavigationContext))
}

/** The URL changes only when the server has answered. Until then each further click builds on the one before. */
export function Navigator({ children }: { children: ReactNode }): ReactNode {
  const router = useRouter()
  const shown = { path: usePathname(), params: new URLSearchParams(useSearchParams()) }
  const [isPending, startTransition] = useTransition()
  const [awaited, setAwaited] = useOptimistic<typeof shown | null>(null)
  const intended = awaited ?? shown
  const params = intended.path === shown.path ? intended.params : shown.params

  function go(href: string, { replace = false, scroll = true }: NavigationOptions = {}): void {
    const { pathname, searchParams } = new URL(href, location.href)
    startTransition(() => {
      setAwaited({ path: pathname, params: searchParams })
      router[replace ? 'replace' : 'push'](href, { scroll })
    })
  }

  const navigation: Navigation = {
    params,
    isPending,
    go,
    resolve: (href) => resolveLink(href, shown.params, params, intended.params.get('target')),
    change: (changes, history = 'push') =>
      go(hrefOf(shown.path, { page: null, ...changes }, params), { replace: history === 'replace', scroll: false }),
    chooseTarget: (target) =>
      go(hrefOf(intended.path, { target, page: null, wave: null, step: null, migration: null }, intended.params), {
        scroll: false,
      }),
    refresh: () => startTransition(router.refresh),
  }
  return (
    <NavigationContext value={navigation}>
      {isPending && <LoadingBar />}
      {children}
    </NavigationContext>
  )
}
