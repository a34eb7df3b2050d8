import { ChevronRight, Zap } from 'lucide-react'
import type { ReactNode } from 'react'
import { Pill } from '@/components/ui/pill'
import { Prose } from '@/components/ui/prose'
import { listOf, plural } from '@/lib/common/text'
import { nodeWithId } from '@/lib/graph/neighbours'
import type { Graph, Outcome, WhatIf } from '@/lib/graph/types'
import { OUTCOME_WORDS } from '@/lib/graph/words'
import type { Actions } from './actions'
import { Name } from './node-line'
import { Rows } from './panel-parts'

interface WhatIfSectionProps {
  fleet: Graph
  isOn: boolean
  /** Null until it has been fetched. */
  whatIf: WhatIf | null
  actions: Actions
}

export function WhatIfSection({ fleet, isOn, whatIf, actions }: WhatIfSectionProps): ReactNode {
  return (
    <section aria-label="What if" className="flex flex-col gap-2 border-t px-4 py-3">
      <button
        type="button"
        aria-pressed={isOn}
        className="button justify-center aria-pressed:border-accent aria-pressed:bg-accent/10 aria-pressed:text-accent"
        onClick={() => actions.setWhatIf(!isOn)}
      >
        <Zap size={14} aria-hidden />
        What if only this stack is upgraded?
      </button>
      <p role="status" className="font-medium empty:hidden">
        {isOn && whatIf && summaryOf(whatIf)}
      </p>
      {isOn && whatIf && (
        <>
          <Rows items={whatIf.impacts}>
            {({ id, outcome, message }) => {
              const node = nodeWithId(fleet, id)
              return (
                <details className="group">
                  <summary className="option items-start gap-1.5 py-1">
                    <ChevronRight size={13} aria-hidden className="mt-1 shrink-0 text-muted group-open:rotate-90" />
                    <Name of={node?.name ?? 'A stack outside the filter'} />{' '}
                    <span className="text-xs/5 text-muted tabular-nums">{node?.release}</span>{' '}
                    <Pill tone={outcome === 'may-break' ? 'warning' : 'danger'}>{OUTCOME_WORDS[outcome]}</Pill>
                  </summary>
                  <p className="pr-2 pb-2 pl-6.75 text-xs/5 wrap-anywhere text-muted">
                    <Prose text={message ?? 'The stack’s page gives the reason.'} />
                  </p>
                </details>
              )
            }}
          </Rows>
          {whatIf.doubts.map((doubt, index) => (
            <p key={index} className="text-xs/5 wrap-anywhere text-muted">
              <Prose text={doubt} />
            </p>
          ))}
        </>
      )}
    </section>
  )
}

function summaryOf({ to, impacts, doubts }: WhatIf): string {
  const count = (wanted: Outcome): number => impacts.filter(({ outcome }) => outcome === wanted).length
  const parts = [
    count('breaks') > 0 && plural(count('breaks'), 'reader breaks', 'readers break'),
    count('stays-broken') > 0 && plural(count('stays-broken'), 'reader stays broken', 'readers stay broken'),
    count('unreadable') > 0 && `it cannot read ${plural(count('unreadable'), 'producer')}`,
    count('may-break') > 0 && `${plural(count('may-break'), 'reader')} may break`,
  ].filter((part) => part !== false)
  if (parts.length > 0) return `On ${to}, ${listOf(parts)}.`
  return doubts.length > 0
    ? `On ${to}, no read is known to break, but evidence is missing.`
    : `On ${to}, no read that tfleet knows of breaks.`
}
