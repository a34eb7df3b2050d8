'use client'

import { Search } from 'lucide-react'
import { type ReactNode, useEffect, useRef } from 'react'
import { useNavigation } from '../use-navigation'
import { LoadingBar } from './loading-bar'

const PAUSE_MS = 200

/** Keeps what is typed in the URL's `q`. */
export function SearchField({ label }: { label: string }): ReactNode {
  const { params, change, isPending } = useNavigation()
  const input = useRef<HTMLInputElement>(null)
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined)
  const query = params.get('q') ?? ''

  // The URL also changes by a link or the back button. While someone types, it only lags behind the field.
  useEffect(() => {
    if (input.current && document.activeElement !== input.current) input.current.value = query
  }, [query])
  useEffect(() => () => clearTimeout(timer.current), [])

  return (
    <span className="relative block w-64 shrink-0">
      {isPending && <LoadingBar />}
      <Search size={14} className="pointer-events-none absolute top-2.25 left-2.5 text-muted" aria-hidden />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        defaultValue={query}
        className="field w-full pl-8"
        onChange={({ currentTarget: { value } }) => {
          clearTimeout(timer.current)
          timer.current = setTimeout(() => change({ q: value }, 'replace'), PAUSE_MS)
        }}
      />
    </span>
  )
}
