'use client'

import { RefreshCw } from 'lucide-react'
import { useRouter } from 'next/navigation'
import type { ReactNode } from 'react'
import { ActionError } from '../action-error'
import { useAction } from '../use-action'

export function ScanNow({ isScanning }: { isScanning: boolean }): ReactNode {
  const router = useRouter()
  const { run, isPending, error } = useAction()
  const isBusy = isPending || isScanning
  return (
    <>
      <span role="alert" className="max-w-md text-danger empty:hidden">
        <ActionError error={error} />
      </span>
      <button
        type="button"
        disabled={isPending}
        className="button button-primary"
        onClick={() => run('/api/v1/scans', { method: 'POST' }, router.refresh)}
      >
        <RefreshCw size={14} className={isBusy ? 'motion-safe:animate-spin' : undefined} aria-hidden />
        Scan now
      </button>
    </>
  )
}
