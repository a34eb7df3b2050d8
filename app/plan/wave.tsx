import type { ReactNode } from 'react'
import { ExportMenu } from '@/components/export-menu'
import { Link } from '@/components/link'
import { StackLinks } from '@/components/stack-link'
import { Callout } from '@/components/ui/callout'
import { Card, Nothing } from '@/components/ui/card'
import { CodeBlock } from '@/components/ui/code-block'
import { Pagination } from '@/components/ui/pagination'
import { SearchField } from '@/components/ui/search-field'
import { Tabs } from '@/components/ui/tabs'
import { plural } from '@/lib/common/text'
import { hasNoCode } from '@/lib/dashboard/overview'
import { pageHolding, paginate } from '@/lib/dashboard/paging'
import { patchCommand } from '@/lib/dashboard/patch-command'
import { awaitedTags, type BoardWave, STEP_VIEWS, stepsMatching, stepViewOf } from '@/lib/dashboard/plan-board'
import { hrefOf } from '@/lib/dashboard/urls'
import { isRequestMet } from '@/lib/planner'
import type { BoardProps } from './board-props'
import { StepRow } from './step-row'

const STEPS_PER_PAGE = 20

type WaveProps = BoardProps & { wave: BoardWave }

export function Wave({ assessment, board, params: given, wave }: WaveProps): ReactNode {
  const { migration, plan } = board
  const params = new URLSearchParams(hrefOf('', { wave: wave.number }, given))
  const shown = stepViewOf(params.get('show'))
  const steps = stepsMatching(wave, params.get('q'), shown)
  const open = steps.findIndex(({ step }) => step.id === params.get('step'))
  const paged = paginate(steps, params.get('page') ?? pageHolding(open, STEPS_PER_PAGE), STEPS_PER_PAGE)
  const tabs = Object.entries(STEP_VIEWS).map(([name, { label, holds }]) => ({
    label,
    href: hrefOf('', { show: name, page: null }, params),
    count: wave.steps.filter(holds).length,
    isCurrent: name === shown,
  }))
  const hasCode = !hasNoCode(assessment.view)
  const command = patchCommand(migration ? { migration: migration.name } : { target: plan.target }, wave.number)
  return (
    <>
      <Preconditions assessment={assessment} board={board} params={params} wave={wave} />
      <Card
        title={`Wave ${wave.number}`}
        hint={`${plural(wave.steps.length, 'step')}. Open one for its commands${hasCode ? ', or get all code changes as a diff' : ''}.`}
        action={
          <ExportMenu
            label="Export wave"
            scope={`Only wave ${wave.number}`}
            filter={{ wave: wave.number, migration: migration?.name }}
          />
        }
      >
        <div className="flex flex-col gap-2 px-4 py-2.5">
          <div className="flex items-start gap-3">
            <SearchField label="Find a stack in this wave" />
            {hasCode && <CodeBlock text={command} />}
          </div>
          <Tabs label="Steps" tabs={tabs.filter(({ count, isCurrent }) => count > 0 || isCurrent)} />
        </div>
        <ol className="divide-y border-t">
          {paged.items.map((entry) => (
            <StepRow
              key={entry.step.id}
              assessment={assessment}
              entry={entry}
              params={params}
              page={paged.page}
              nameOf={board.nameOf}
            />
          ))}
        </ol>
        {steps.length === 0 && <Nothing>No step of this wave matches.</Nothing>}
        <Pagination paged={paged} params={params} of="steps" />
      </Card>
    </>
  )
}

function Preconditions({ assessment: { view }, board, params, wave }: WaveProps): ReactNode {
  const tags = awaitedTags(view, wave)
  if (tags.length + wave.requests.length === 0) return null
  const met = wave.requests.filter((request) => isRequestMet(view, request))
  const unmet = wave.requests.filter((request) => !met.includes(request))
  return (
    <Callout tone={tags.length + unmet.length > 0 ? 'warning' : 'success'}>
      {tags.length > 0 && (
        <p>
          Steps of this wave upgrade to {plural(tags.length, 'module tag that does', 'module tags that do')} not exist
          yet.{' '}
          <Link href={hrefOf('/plan', { migration: params.get('migration'), wave: 'releases' })} className="link">
            Make the releases first
          </Link>
          .
        </p>
      )}
      {met.map(({ partner, to }) => (
        <p key={`${partner} ${to}`}>
          Done: <strong className="font-semibold">{partner}</strong> runs {to} or later.
        </p>
      ))}
      {unmet.map(({ partner, from, to, stacks }) => (
        <p key={`${partner} ${to}`}>
          Before this wave, ask <strong className="font-semibold">{partner}</strong> to upgrade from {from} to {to}, and
          have it confirmed.{' '}
          {stacks.length > 0 && (
            <>
              <StackLinks view={view} ids={stacks} nameOf={board.nameOf} /> {stacks.length === 1 ? 'waits' : 'wait'} for
              it.
            </>
          )}
        </p>
      ))}
    </Callout>
  )
}
