import type { ReactNode } from 'react'
import { type Backport, backportCommands } from '@/lib/modules'
import { CodeBlock } from './ui/code-block'

export function BackportRecipe({ backport }: { backport: Backport }): ReactNode {
  const { repo, diff } = backport
  return (
    <div className="grid grid-cols-[2fr_3fr] gap-3">
      <div className="min-w-0 space-y-1">
        <p className="text-xs text-muted">The whole change</p>
        <CodeBlock text={diff} isDiff />
      </div>
      <div className="min-w-0 space-y-1">
        <p className="text-xs wrap-anywhere text-muted">In a clone of {repo}</p>
        <CodeBlock text={backportCommands(backport).join('\n')} />
      </div>
    </div>
  )
}
