import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { StackLinks } from '@/components/stack-link'
import { Callout } from '@/components/ui/callout'
import { plural } from '@/lib/common/text'
import { countUnsafe } from '@/lib/dashboard/plan-board'
import { hrefOf } from '@/lib/dashboard/urls'
import type { BoardProps } from './board-props'

/** How the fleet has changed under a saved plan. */
export function Drift({ assessment: { view }, board }: BoardProps): ReactNode {
  const { waves, progress, migration } = board
  const unsafe = countUnsafe(board)
  const newly = waves.flatMap(({ steps }) => steps).filter((step) => step.progress?.isNewlyUnsafe).length
  const first = waves.find((wave) => wave.unsafe > 0)
  const newStacks = progress?.newStacks ?? []
  return (
    <>
      {first && (
        <Callout tone={newly > 0 ? 'danger' : 'warning'}>
          <p>
            {newly > 0 &&
              `The fleet has changed, and ${plural(newly, 'remaining step is', 'remaining steps are')} no longer safe. `}
            {unsafe > newly &&
              `${plural(unsafe - newly, 'step needs', 'steps need')} something fixed first, as when this plan was saved. `}
            <Link
              href={hrefOf('/plan', { migration: migration?.name, wave: first.number, show: 'unsafe' })}
              className="link"
            >
              See why, from wave {first.number}
            </Link>
            .
          </p>
        </Callout>
      )}
      {newStacks.length > 0 && (
        <Callout tone="warning">
          <p>
            {plural(newStacks.length, 'stack needs', 'stacks need')} the upgrade but appeared after this plan was saved:{' '}
            <StackLinks view={view} ids={newStacks} limit={10} />.
          </p>
        </Callout>
      )}
    </>
  )
}
