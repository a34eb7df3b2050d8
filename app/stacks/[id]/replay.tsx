import type { ReactNode } from 'react'
import { Card, Nothing } from '@/components/ui/card'
import { CodeBlock } from '@/components/ui/code-block'
import { Disclosure } from '@/components/ui/disclosure'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { Prose } from '@/components/ui/prose'
import { Row, Rows } from '@/components/ui/rows'
import type { Tone } from '@/components/ui/tone'
import { plural } from '@/lib/common/text'
import { paginate } from '@/lib/dashboard/paging'
import { type Fate, pendingApply } from '@/lib/dashboard/stack-modules'
import { suggestedBlocks, UNSEEN_REPLACEMENTS } from '@/lib/modules'
import { formatRelease } from '@/lib/terraform/version'
import type { SectionProps } from './section-props'

const TITLE = 'Simulation of its next apply'

const FATES: Record<Fate, { label: string; tone: Tone }> = {
  destroyed: { label: 'Destroyed', tone: 'danger' },
  'at-risk': { label: 'At risk', tone: 'danger' },
  replaced: { label: 'Replaced', tone: 'warning' },
  unknown: { label: 'Not checked', tone: 'neutral' },
  forgotten: { label: 'Forgotten', tone: 'neutral' },
  moved: { label: 'Moved', tone: 'success' },
}

export function Replay({ assessment: { view }, stack, params }: SectionProps): ReactNode {
  const pending = pendingApply(view, stack)
  if (!pending)
    return (
      <Card title={TITLE}>
        <Nothing>Without its state and all of its code, it is not known what an apply would destroy.</Nothing>
      </Card>
    )
  const { using, losses, isCertain, changes } = pending
  const paged = paginate(changes, params.get('objects'), 10)
  const blocks = suggestedBlocks(losses.suggestions)
  return (
    <Card
      id="replay"
      title={TITLE}
      hint={`Today’s code against today’s state, with ${formatRelease(using)}. ${isCertain ? UNSEEN_REPLACEMENTS : 'Not all of them could be read, so more may be destroyed.'}`}
    >
      {changes.length + losses.errors.length === 0 && (
        <Nothing>
          Nothing moves and nothing is destroyed, of the {plural(losses.instances.length, 'object')} in its state.
        </Nothing>
      )}
      <Rows>
        {losses.errors.map(({ summary, detail }, index) => (
          <Row key={index} lead={<Pill tone="danger">Refused</Pill>}>
            <p>
              {summary}. <Prose text={detail} />
            </p>
          </Row>
        ))}
        {paged.items.map(({ address, finalAddress, outcome, reason }) => (
          <Row key={address} lead={<Pill tone={FATES[outcome].tone}>{FATES[outcome].label}</Pill>}>
            <div className="font-mono text-xs leading-5">
              {address}
              {finalAddress !== address && <div className="text-muted">→ {finalAddress}</div>}
            </div>
            {reason && (
              <p className="text-muted">
                <Prose text={reason} />
              </p>
            )}
          </Row>
        ))}
        {blocks && (
          <Row>
            <Disclosure label="If they were renamed, add these moved blocks">
              <CodeBlock text={blocks} />
            </Disclosure>
          </Row>
        )}
      </Rows>
      <Pagination paged={paged} params={params} of="objects" name="objects" anchor="replay" />
    </Card>
  )
}
