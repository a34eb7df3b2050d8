import type { ReactNode } from 'react'
import { CopyButton } from './copy-button'

export function CodeBlock({ text }: { text: string }): ReactNode {
  return (
    <div className="flex w-full items-start rounded-md border bg-page text-left text-ink">
      <pre className="min-w-0 flex-1 py-1.5 pl-3 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap">
        {text}
      </pre>
      <CopyButton />
    </div>
  )
}
