import clsx from 'clsx'
import type { ReactNode } from 'react'
import { CopyButton } from './copy-button'

const MOST_LINES = 14

export function CodeBlock({ text, isDiff = false }: { text: string; isDiff?: boolean }): ReactNode {
  const lines = text.split(/(?<=\n)/)
  const scrolls = lines.length > MOST_LINES
  return (
    <div className="flex w-full items-start rounded-md border bg-page text-left text-ink">
      <pre
        tabIndex={scrolls ? 0 : undefined}
        className={clsx(
          'min-w-0 flex-1 py-1.5 pl-3 font-mono text-xs leading-5 wrap-anywhere whitespace-pre-wrap',
          scrolls && 'max-h-76 overflow-y-auto',
        )}
      >
        {isDiff
          ? lines.map((line, index) => (
              <span key={index} className={colourOf(line)}>
                {line}
              </span>
            ))
          : text}
      </pre>
      <CopyButton />
    </div>
  )
}

function colourOf(line: string): string {
  if (/^(---|\+\+\+|@@) /.test(line)) return 'text-muted'
  return line.startsWith('-') ? 'text-danger' : 'text-success'
}
