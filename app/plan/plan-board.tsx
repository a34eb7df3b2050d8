import { Download } from 'lucide-react'
import type { ReactNode } from 'react'
import { DownloadLink } from '@/components/download-link'
import { ExportMenu } from '@/components/export-menu'
import { Age } from '@/components/ui/age'
import { Card, Nothing } from '@/components/ui/card'
import { Page } from '@/components/ui/page'
import { Tabs } from '@/components/ui/tabs'
import { formatNumber, plural } from '@/lib/common/text'
import { type Board, sectionOf } from '@/lib/dashboard/plan-board'
import { hrefOf, migrationHref } from '@/lib/dashboard/urls'
import type { SavedMigration } from '@/lib/store/saved-migrations'
import type { BoardProps } from './board-props'
import { Drift } from './drift'
import { DeleteMigration, SaveMigration } from './migration-buttons'
import { Notes, Phasing } from './phasing'
import { Releases } from './releases'
import { Unplanned } from './unplanned'
import { Wave } from './wave'
import { WaveList } from './wave-list'

interface PlanBoardProps extends BoardProps {
  saved: SavedMigration | null
  migrations: SavedMigration[]
}

export function PlanBoard({ saved, migrations, ...props }: PlanBoardProps): ReactNode {
  const { board, params } = props
  const { plan } = board
  const section = sectionOf(board, params.get('wave'))
  const tabs = migrations.map(({ name, target }) => ({
    label: name,
    href: hrefOf('/plan', { migration: name, target }),
    isCurrent: name === saved?.name,
  }))
  return (
    <Page
      title={saved ? saved.name : `Plan for ${plan.target}`}
      lead={<Lead board={board} saved={saved} />}
      actions={
        <>
          {saved && <DeleteMigration name={saved.name} />}
          {saved && (
            <DownloadLink
              href={migrationHref(saved.name)}
              title="For --plan, in tfleet patch and tfleet report"
              className="button"
            >
              <Download size={14} aria-hidden />
              Plan file
            </DownloadLink>
          )}
          <ExportMenu scope="The whole plan" filter={{ migration: saved?.name }} />
          {!saved && plan.waves.length > 0 && <SaveMigration target={plan.target} />}
        </>
      }
    >
      {tabs.length > 0 && (
        <Tabs label="Plans" tabs={[{ label: 'Current plan', href: '/plan', isCurrent: !saved }, ...tabs]} />
      )}
      <Drift {...props} />
      {section === null ? (
        <Card title="Nothing to plan">
          <Nothing>Every stack in scope runs {plan.target} or later.</Nothing>
        </Card>
      ) : (
        <div className="grid grid-cols-[18rem_minmax(0,1fr)] items-start gap-4">
          <div className="flex flex-col gap-4">
            <WaveList {...props} section={section} />
            {plan.waves.length > 0 && <Phasing comparison={plan.comparison} />}
            <Notes notes={plan.notes} />
          </div>
          <div className="flex flex-col gap-4">
            {section === 'releases' && <Releases {...props} />}
            {section === 'unplanned' && <Unplanned {...props} />}
            {typeof section === 'object' && <Wave {...props} wave={section} />}
          </div>
        </div>
      )}
    </Page>
  )
}

function Lead({ board: { plan, progress }, saved }: { board: Board; saved: SavedMigration | null }): ReactNode {
  const { applies, waves, movingTogether } = plan.comparison.phased
  const exception =
    movingTogether > 0 ? ', except that the stacks of a group must all switch binaries before any applies' : ''
  const withGaps = plan.waves.reduce((sum, { steps }) => sum + steps.filter(({ gaps }) => gaps.length > 0).length, 0)
  const doubt = withGaps > 0 ? ` In ${plural(withGaps, 'step')}, missing evidence could hide a blocker.` : ''
  if (saved && progress)
    return (
      <>
        {formatNumber(progress.done)} of {plural(progress.total, 'step')} to {plan.target} done.
        {progress.gone > 0 && ` For ${plural(progress.gone, 'step')}, the stack has left the fleet.`} Saved{' '}
        <Age of={saved.createdAt} />
        {saved.createdBy && ` by ${saved.createdBy}`}. Its waves stay fixed, and scans tick its steps off.
      </>
    )
  return (
    waves > 0 &&
    `${plural(applies, 'apply', 'applies')} in ${plural(waves, 'wave')}. The steps of a wave are safe in any order, and so is stopping halfway${exception}.${doubt}`
  )
}
