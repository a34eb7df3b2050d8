import { Package } from 'lucide-react'
import type { ReactNode } from 'react'
import { ExportMenu } from '@/components/export-menu'
import { EmptyState } from '@/components/ui/empty-state'
import { Page } from '@/components/ui/page'
import { UpgradeTable } from '@/components/upgrades/upgrade-table'
import { moduleReposOf } from '@/lib/dashboard/module-usage'
import { hasNoCode } from '@/lib/dashboard/overview'
import { summariseAdvice } from '@/lib/dashboard/tag-advice'
import { summariseUpgrades, upgradesOf } from '@/lib/dashboard/upgrades'
import { type Assessment, tagTable } from '@/lib/upgrades'
import { BackportOrAdopt } from './backport-or-adopt'
import { ExactPins } from './exact-pins'
import { Repos } from './repos'

export function Modules({ assessment, params }: { assessment: Assessment; params: URLSearchParams }): ReactNode {
  const { view, target } = assessment
  if (moduleReposOf(view).length === 0)
    return (
      <EmptyState icon={Package} title="No module repos">
        {hasNoCode(view) ? (
          <p>
            State names no module or tag. Add your live repos with <code className="code">--repo</code> to see them.
          </p>
        ) : (
          <p>No scanned code calls a module from git or a registry.</p>
        )}
      </EmptyState>
    )
  const rows = tagTable(assessment)
  const upgradables = upgradesOf(view).filter(({ kind }) => kind === 'module')
  const advice = target.binary ? ` ${summariseAdvice(rows, target.text)}` : ''
  return (
    <Page title="Modules" lead={summariseUpgrades(upgradables) + advice} actions={<ExportMenu />}>
      {upgradables.length > 0 && <UpgradeTable view={view} upgradables={upgradables} params={params} rowsPerPage={8} />}
      {rows.length > 0 && <BackportOrAdopt assessment={assessment} rows={rows} params={params} />}
      <ExactPins view={view} params={params} />
      <Repos view={view} params={params} />
    </Page>
  )
}
