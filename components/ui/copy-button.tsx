'use client'

import { Check, Copy } from 'lucide-react'
import { type ReactNode, useState } from 'react'

const CONFIRMATION_MS = 1_500

/** Copies the text of the element before it, so that it need not be sent twice. */
export function CopyButton(): ReactNode {
  const [isCopied, setCopied] = useState(false)

  async function copy(source: Element | null): Promise<void> {
    if (!source) return
    try {
      await navigator.clipboard.writeText(source.textContent)
      setCopied(true)
      setTimeout(() => setCopied(false), CONFIRMATION_MS)
    } catch {
      // Browsers deny the clipboard to pages on plain http. Selecting the text lets the user copy it with one key.
      getSelection()?.selectAllChildren(source)
    }
  }

  return (
    <button
      type="button"
      aria-label={isCopied ? 'Copied' : 'Copy'}
      title="Copy"
      className="m-1 rounded-sm p-1.5 text-muted hover:bg-raised hover:text-ink"
      onClick={({ currentTarget }) => void copy(currentTarget.previousElementSibling)}
    >
      {isCopied ? <Check size={13} className="text-success" aria-hidden /> : <Copy size={13} aria-hidden />}
    </button>
  )
}
