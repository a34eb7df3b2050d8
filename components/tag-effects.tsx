import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { costsOf, type Outcome, type TagEffect } from '@/lib/modules'
import { formatRelease } from '@/lib/terraform/version'
import { AllObjects } from './all-objects'
import { Remedy } from './remedy'
import { CodeBlock } from './ui/code-block'
import { Disclosure } from './ui/disclosure'
import { Note } from './ui/note'
import { Pill } from './ui/pill'
import { Prose } from './ui/prose'
import type { Tone } from './ui/tone'

export const OUTCOME_TONES: Record<Outcome, Tone> = {
  loses: 'danger',
  breaks: 'warning',
  missing: 'warning',
  refused: 'neutral',
  unknown: 'neutral',
  clean: 'success',
}

/** What an upgrade to a tag does to one consumer, with each binary that might plan it. */
export function TagEffects({ effects }: { effects: TagEffect[] }): ReactNode {
  const { warnings, lost, waysOut, blocks } = costsOf(effects)
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <div className="flex flex-wrap gap-x-4 gap-y-1">
        {effects.map(({ using, outcome, label }) => (
          <span key={formatRelease(using)} className="whitespace-nowrap">
            <span className="mr-1 text-muted">With {formatRelease(using)}</span>{' '}
            <Pill tone={OUTCOME_TONES[outcome]}>{label}</Pill>
          </span>
        ))}
      </div>
      {warnings.map((warning) => (
        <Note key={warning} icon={TriangleAlert}>
          <Prose text={warning} />
        </Note>
      ))}
      <AllObjects addresses={lost} text={warnings.join(' ')} />
      {waysOut.map((way) => (
        <Remedy key={way} text={way} />
      ))}
      {blocks && (
        <Disclosure label="If they were renamed, add these moved blocks">
          <CodeBlock text={blocks} />
        </Disclosure>
      )}
    </div>
  )
}
