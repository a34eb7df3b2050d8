'use client'

import { useRouter } from 'next/navigation'
import { useEffect } from 'react'
import { callApi } from '../call-api'

const [BUSY_MS, IDLE_MS] = [700, 5_000]

/** Renders the page again whenever the status of the server's scans changes. */
export function ScanWatcher({ isScanning }: { isScanning: boolean }): null {
  const router = useRouter()
  useEffect(() => {
    let seen = ''
    let isAsking = false
    const request = new AbortController()
    async function look(): Promise<void> {
      if (document.hidden || isAsking) return
      isAsking = true
      // Refreshing while the server is away would replace the page with the browser's error.
      const { body } = await callApi('/api/v1/scans', { signal: request.signal })
      isAsking = false
      if (body === null || JSON.stringify(body) === seen) return
      seen = JSON.stringify(body)
      router.refresh()
    }
    const timer = setInterval(() => void look(), isScanning ? BUSY_MS : IDLE_MS)
    return () => {
      clearInterval(timer)
      request.abort()
    }
  }, [router, isScanning])
  return null
}
