'use client'

import { type MouseEvent, type ReactNode, useState, useTransition } from 'react'
import { hrefOf } from '@/lib/dashboard/urls'
import { ActionError } from './action-error'
import { fetchFile } from './call-api'
import { useShownScan } from './shell/shown-scan'
import { LoadingBar } from './ui/loading-bar'

/** Long enough for the browser to have started saving. */
const KEEP_FILE_MS = 60_000

interface DownloadLinkProps {
  href: string
  className: string
  title?: string
  onSaved?(): void
  children: ReactNode
}

/** Saves a file of the scan that the page shows. A plain link would fail without a word. */
export function DownloadLink({ href, onSaved, children, ...rest }: DownloadLinkProps): ReactNode {
  const scan = useShownScan()?.scan
  const [isPending, startTransition] = useTransition()
  const [error, setError] = useState<string | null>(null)

  function download(event: MouseEvent): void {
    event.preventDefault()
    const { pathname, searchParams } = new URL(href, location.href)
    startTransition(async () => {
      const { body: file, error: failure } = await fetchFile(hrefOf(pathname, { scan }, searchParams))
      setError(failure)
      if (!file) return
      const url = URL.createObjectURL(file)
      Object.assign(document.createElement('a'), { href: url, download: file.name }).click()
      setTimeout(() => URL.revokeObjectURL(url), KEEP_FILE_MS)
      onSaved?.()
    })
  }

  return (
    <>
      {isPending && <LoadingBar />}
      <a href={href} download onClick={download} {...rest}>
        {children}
      </a>
      {error && (
        <p role="alert" className="max-w-80 px-2 pb-1 text-xs text-danger">
          <ActionError error={error} />
        </p>
      )}
    </>
  )
}
