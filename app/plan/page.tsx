import { TriangleAlert } from 'lucide-react'
import type { Metadata } from 'next'
import { notFound, redirect } from 'next/navigation'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { EmptyState } from '@/components/ui/empty-state'
import { Unavailable } from '@/components/unavailable'
import { UserError } from '@/lib/common/errors'
import { database } from '@/lib/dashboard/connection'
import { loadBoard } from '@/lib/dashboard/load-migration'
import { loadPage, type PageProps } from '@/lib/dashboard/load-page'
import { duringOutage } from '@/lib/dashboard/outage'
import { freshBoard } from '@/lib/dashboard/plan-board'
import { hrefOf } from '@/lib/dashboard/urls'
import { listMigrations } from '@/lib/store/saved-migrations'
import { DeleteMigration } from './migration-buttons'
import { PlanBoard } from './plan-board'

export const metadata: Metadata = { title: 'Plan' }

export default withScan(PlanPage)

async function PlanPage(props: PageProps): Promise<ReactNode> {
  const { params, context } = await loadPage(props)
  if (context.kind !== 'ready') return <Unavailable context={context} />
  const name = params.get('migration')
  const listing = listMigrations(database())
  // A named migration must not be called missing because the database is away.
  const migrations = await (name ? listing : duringOutage(listing, []))
  const saved = name ? (migrations.find((migration) => migration.name === name) ?? notFound()) : null
  // The target picker and every link on the page must speak of the migration's own target.
  if (saved && params.get('target') !== saved.target) redirect(hrefOf('/plan', { target: saved.target }, params))
  const board = saved ? ((await loadBoard(context.view, saved)) ?? notFound()) : freshBoard(context.assessment)
  if (board instanceof UserError)
    return (
      <EmptyState icon={TriangleAlert} title="This migration cannot be shown">
        <p>{board.message}</p>
        {saved && <DeleteMigration name={saved.name} />}
      </EmptyState>
    )
  return (
    <PlanBoard assessment={context.assessment} board={board} saved={saved} migrations={migrations} params={params} />
  )
}
