import { FileText, SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { DownloadLink } from '@/components/download-link'
import { ExportMenu } from '@/components/export-menu'
import { Link } from '@/components/link'
import { EmptyState } from '@/components/ui/empty-state'
import { Columns, Page } from '@/components/ui/page'
import { Prose } from '@/components/ui/prose'
import { plural } from '@/lib/common/text'
import type { ReadyContext } from '@/lib/dashboard/load-page'
import { hasNoCode, standingOf } from '@/lib/dashboard/overview'
import type { Board } from '@/lib/dashboard/plan-board'
import { summariseUpgrades, upgradesOf } from '@/lib/dashboard/upgrades'
import { hrefOf } from '@/lib/dashboard/urls'
import type { VersionChanges } from '@/lib/store/history'
import { type Assessment, planFor } from '@/lib/upgrades'
import { BlockingReaders } from './blocking-readers'
import { BurnDown } from './burn-down'
import { EvidenceCard } from './evidence-card'
import { Fixes } from './fixes'
import { FleetMap } from './fleet-map'
import { Hazards } from './hazards'
import { Migrations } from './migrations'
import { Progress } from './progress'
import { VersionSpread } from './version-spread'

interface OverviewProps {
  context: ReadyContext
  /** Null while the database is away. */
  history: VersionChanges[] | null
  migrations: Board[]
  params: URLSearchParams
}

export function Overview({
  context: { snapshot, view, assessment },
  history,
  migrations,
  params,
}: OverviewProps): ReactNode {
  const { target } = assessment
  if (assessment.stacks.length === 0)
    return view.stackFacts.length === 0 ? <NoStacks /> : <NoUsers label={target.label} />
  const lists = { assessment, params }
  const runbook = hrefOf('/api/v1/report', { target: target.text, format: 'md', download: 1 })
  return (
    <Page
      title={`Upgrade to ${target.label}`}
      lead={<Standing assessment={assessment} />}
      actions={
        <>
          <DownloadLink href={runbook} className="button">
            <FileText size={14} aria-hidden />
            Markdown report
          </DownloadLink>
          <ExportMenu />
        </>
      }
    >
      <p className="-mt-2 text-muted">
        {summariseUpgrades(upgradesOf(view))}{' '}
        <Link href="/upgrades" className="link">
          Choose another upgrade
        </Link>
      </p>
      {!hasNoCode(view) && <Progress assessment={assessment} />}
      <Columns
        side={
          <>
            <Migrations boards={migrations} />
            <VersionSpread assessment={assessment} />
            {history && <BurnDown assessment={assessment} history={history} scannedAt={snapshot.scannedAt} />}
            <EvidenceCard assessment={assessment} scannedAt={snapshot.scannedAt} />
          </>
        }
      >
        <Hazards {...lists} />
        {hasNoCode(view) ? (
          <>
            <BlockingReaders {...lists} />
            <FleetMap assessment={assessment} />
            <Progress assessment={assessment} />
            <Fixes {...lists} />
          </>
        ) : (
          <>
            <Fixes {...lists} />
            <BlockingReaders {...lists} />
          </>
        )}
      </Columns>
    </Page>
  )
}

function Standing({ assessment }: { assessment: Assessment }): ReactNode {
  if (hasNoCode(assessment.view))
    return (
      <>
        {plural(assessment.stacks.length, 'state')} and no code, so no stack can be called ready. Add your live repos
        with <code className="code">--repo</code> for full verdicts.
      </>
    )
  const { applies, waves } = planFor(assessment).comparison.phased
  return (
    <>
      <Prose text={standingOf(assessment)} />{' '}
      {waves > 0 && (
        <>
          The plan takes{' '}
          <Link href="/plan" className="link">
            {plural(applies, 'apply', 'applies')} in {plural(waves, 'wave')}
          </Link>
          .
        </>
      )}
    </>
  )
}

function NoStacks(): ReactNode {
  return (
    <EmptyState icon={SearchX} title="The scan found no stacks">
      <p>No bucket held a state, and no repo held a root module or a Terragrunt unit.</p>
      <Link href="/sources" className="button text-ink">
        See what was read
      </Link>
    </EmptyState>
  )
}

function NoUsers({ label }: { label: string }): ReactNode {
  return (
    <EmptyState icon={SearchX} title={`No stack is concerned by ${label}`}>
      <Link href="/upgrades" className="button text-ink">
        See what the fleet uses
      </Link>
    </EmptyState>
  )
}
