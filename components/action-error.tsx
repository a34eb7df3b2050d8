'use client'

import type { ReactNode } from 'react'
import { SESSION_ENDED } from './call-api'

/** A failure from `callApi`. Loading the page again signs in, with either kind of sign-in, and comes back to it. */
export function ActionError({ error }: { error: string | null }): ReactNode {
  if (error !== SESSION_ENDED) return error
  return (
    <>
      {error}{' '}
      <a href={location.pathname + location.search} className="link">
        Sign in
      </a>
    </>
  )
}
