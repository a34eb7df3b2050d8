'use client'

import { Search } from 'lucide-react'
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react'
import { useNavigation } from '../use-navigation'

const PAUSE_MS = 200

/** Shows the URL's `q`, but for the moment between a key and the change of the URL. */
export function SearchField({ label }: { label: string }): ReactNode {
  const { params, change } = useNavigation()
  const [draft, setDraft] = useState<string | null>(null)

  function apply(): void {
    if (draft === null) return
    setDraft(null)
    change({ q: draft }, 'replace')
  }

  const onPause = useEffectEvent(apply)
  useEffect(() => {
    if (draft === null) return
    const timer = setTimeout(() => onPause(), PAUSE_MS)
    const discard = (): void => setDraft(null)
    addEventListener('popstate', discard)
    return () => {
      clearTimeout(timer)
      removeEventListener('popstate', discard)
    }
  }, [draft])

  return (
    <span className="relative block w-64 shrink-0">
      <Search size={14} className="pointer-events-none absolute top-2.25 left-2.5 text-muted" aria-hidden />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={draft ?? params.get('q') ?? ''}
        className="field w-full pl-8"
        onChange={({ currentTarget }) => setDraft(currentTarget.value)}
        onBlur={apply}
      />
    </span>
  )
}
