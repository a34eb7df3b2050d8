import type { ReactNode } from 'react'

/** Pages have no streamed skeleton, which would turn the status of a not-found page into 200. This stands in. */
export function LoadingBar(): ReactNode {
  return <span aria-hidden className="loading-bar" />
}
