'use client'

import { Command } from 'cmdk'
import { ArrowRight, Search } from 'lucide-react'
import { useRouter, useSearchParams } from 'next/navigation'
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { formatNumber } from '@/lib/common/text'
import type { SearchResult } from '@/lib/dashboard/search'
import { hrefOf, stackHref } from '@/lib/dashboard/urls'
import { callApi } from '../call-api'
import { useNavigation } from '../use-navigation'
import { VerdictBadge } from '../verdict'
import { PAGES } from './pages'
import { useShownScan } from './shown-scan'

function isShortcut({ key, ctrlKey, metaKey, target }: KeyboardEvent): boolean {
  if (ctrlKey || metaKey) return key.toLowerCase() === 'k'
  return key === '/' && !(target instanceof Element && target.closest('input, textarea, select'))
}

export function StackSearch(): ReactNode {
  const { go, resolve } = useNavigation()
  const [isOpen, setOpen] = useState(false)

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (!isShortcut(event)) return
      event.preventDefault()
      // The next key may follow at once, and must land in the field.
      flushSync(() => setOpen(true))
    }
    document.addEventListener('keydown', onKeyDown)
    return () => document.removeEventListener('keydown', onKeyDown)
  }, [])

  return (
    <>
      <button
        type="button"
        aria-keyshortcuts="/ Control+K Meta+K"
        className="button shrink-0 font-normal text-muted xl:w-44"
        onClick={() => setOpen(true)}
      >
        <Search size={14} aria-hidden />
        <span className="max-xl:sr-only">Jump to stack</span>
        <kbd aria-hidden className="ml-auto rounded-sm border px-1.5 font-sans text-xs">
          /
        </kbd>
      </button>
      {isOpen && <SearchDialog onChoose={(href) => go(resolve(href))} onClose={() => setOpen(false)} />}
    </>
  )
}

interface Answer {
  query: string
  result: SearchResult | null
  error: string | null
}

function useAnswer(query: string): Answer | null {
  const router = useRouter()
  const [target, scan] = [useSearchParams().get('target'), useShownScan()?.scan]
  const [answer, setAnswer] = useState<Answer | null>(null)
  useEffect(() => {
    const request = new AbortController()
    const href = hrefOf('/api/v1/search', { q: query, target, scan })
    void callApi<SearchResult>(href, { signal: request.signal }).then((result) => {
      if (request.signal.aborted) return
      // Whoever searches is about to leave the page, so it may as well take the newer scan now.
      if (result.error !== null && result.status === 409) router.refresh()
      else setAnswer({ query, result: result.body, error: result.error })
    })
    return () => request.abort()
  }, [query, target, scan, router])
  return answer
}

function SearchDialog({ onChoose, onClose }: { onChoose(href: string): void; onClose(): void }): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null)
  const [query, setQuery] = useState('')
  const [picked, setPicked] = useState('')
  const [awaitsAnswer, setAwaitsAnswer] = useState(false)
  const answer = useAnswer(query)
  const isCurrent = answer?.query === query
  const { stacks = [], total = 0 } = answer?.result ?? {}
  const pages = PAGES.filter(({ label }) => label.toLowerCase().startsWith(query.trim().toLowerCase()))
  const shortcuts = [
    ...(total > stacks.length
      ? [{ href: hrefOf('/stacks', { q: query }), label: `All ${formatNumber(total)} in the table` }]
      : []),
    ...(query ? pages : []),
  ]
  const hrefs = [...stacks.map(({ id }) => stackHref(id)), ...shortcuts.map(({ href }) => href)]
  const selected = hrefs.includes(picked) ? picked : (hrefs[0] ?? '')

  function choose(href: string): void {
    dialog.current?.close()
    onChoose(href)
  }

  useLayoutEffect(() => {
    dialog.current?.showModal()
    // Left alone, the dialog gives the focus to the menu's outer element.
    dialog.current?.querySelector('input')?.focus()
  }, [])
  // Enter may come before the answer to what was typed, and must not open a match for an earlier query.
  useEffect(() => {
    if (awaitsAnswer && isCurrent && selected && dialog.current?.open) choose(selected)
  })

  return (
    <dialog
      ref={dialog}
      aria-label="Jump to stack"
      onClose={onClose}
      onClick={({ target: clicked, currentTarget }) => clicked === currentTarget && currentTarget.close()}
      className="floating mx-auto mt-24 w-160 backdrop:bg-black/40"
    >
      <Command
        label="Stack name"
        shouldFilter={false}
        vimBindings={false}
        value={selected}
        onValueChange={(href) => isCurrent && setPicked(href)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || isCurrent) return
          event.preventDefault()
          setAwaitsAnswer(true)
        }}
      >
        <Command.Input
          value={query}
          onValueChange={(text) => {
            setQuery(text)
            setPicked('')
            setAwaitsAnswer(false)
          }}
          placeholder="Search by name, path or state key"
          className="h-11 w-full border-b px-4 text-base outline-none"
        />
        <Command.List className="p-1.5">
          {stacks.map(({ id, name, version, verdict }) => (
            <Command.Item key={id} value={stackHref(id)} onSelect={() => choose(stackHref(id))} className="option">
              <span className="min-w-0 flex-1 truncate">{name}</span>
              <span className="text-muted tabular-nums">{version}</span>
              <span className="w-24 text-right">
                <VerdictBadge verdict={verdict} />
              </span>
            </Command.Item>
          ))}
          {shortcuts.map(({ href, label }) => (
            <Command.Item key={href} value={href} onSelect={() => choose(href)} className="option text-muted">
              <ArrowRight size={14} aria-hidden />
              {label}
            </Command.Item>
          ))}
        </Command.List>
        <p role="status" className="px-4 pb-4 text-muted empty:hidden">
          {answer?.error ?? (isCurrent && hrefs.length === 0 ? 'No stack matches.' : null)}
        </p>
      </Command>
    </dialog>
  )
}
