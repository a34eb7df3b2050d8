import { useEffect, useState } from 'react'
import { callApi } from './call-api'

export interface Fetched<Body> {
  /** Both are null while the answer is on its way. */
  body: Body | null
  error: string | null
  /** The last good answer, which may be to an earlier address. */
  latest: Body | null
  retry(): void
}

/** Fetches nothing for null. */
export function useApi<Body>(href: string | null): Fetched<Body> {
  const [attempt, setAttempt] = useState(0)
  const [answer, setAnswer] = useState<{ href: string; attempt: number; body: Body | null; error: string | null }>()
  useEffect(() => {
    if (href === null) return
    const request = new AbortController()
    void callApi<Body>(href, { signal: request.signal }).then((result) => {
      if (!request.signal.aborted) setAnswer({ href, attempt, ...result })
    })
    return () => request.abort()
  }, [href, attempt])
  const current = answer?.href === href && answer.attempt === attempt ? answer : null
  return {
    body: current?.body ?? null,
    error: current?.error ?? null,
    latest: answer?.body ?? null,
    retry: () => setAttempt(attempt + 1),
  }
}
