import { useState, useTransition } from 'react'
import { callApi } from './call-api'

interface Action {
  isPending: boolean
  error: string | null
  /** Sends the request and, if it succeeds, navigates. It is pending until the new page shows. */
  run(href: string, init: RequestInit, navigate: () => void): void
}

export function useAction(): Action {
  const [isPending, startTransition] = useTransition()
  const [error, setError] = useState<string | null>(null)
  return {
    isPending,
    error,
    run: (href, init, navigate) =>
      startTransition(async () => {
        const answer = await callApi(href, init)
        setError(answer.error)
        if (answer.error === null) startTransition(navigate)
      }),
  }
}
