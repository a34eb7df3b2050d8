import type { ReactNode } from 'react'
import { ExportMenu } from '@/components/export-menu'
import { Link } from '@/components/link'
import { Columns, Page } from '@/components/ui/page'
import type { Board } from '@/lib/dashboard/plan-board'
import { hrefOf } from '@/lib/dashboard/urls'
import type { StackEvent } from '@/lib/store/history'
import { Answer } from './answer'
import { AboutCard, ProvidersCard, VersionCard } from './fact-cards'
import { Findings } from './findings'
import { History } from './history'
import { Migrations } from './migrations'
import { Modules } from './modules'
import { Outputs } from './outputs'
import { Reads } from './reads'
import { Replay } from './replay'
import { Route } from './route-card'
import { ScanProblems } from './scan-problems'
import type { SectionProps } from './section-props'

interface ReadinessProps extends SectionProps {
  /** Null while the database is away. */
  events: StackEvent[] | null
  migrations: Board[]
}

export function Readiness({ events, migrations, ...section }: ReadinessProps): ReactNode {
  const { id, name } = section.stack.facts
  return (
    <Page
      title={name}
      trail={[{ href: '/stacks', label: 'Stacks' }]}
      actions={
        <>
          {section.stack.verdict !== 'done' && (
            <Link href={hrefOf('/graph', { stack: id, focus: id, whatif: 1 })} className="button">
              What if only this stack is upgraded?
            </Link>
          )}
          <ExportMenu scope={`Only ${name}`} filter={{ stack: id }} />
        </>
      }
    >
      <Answer {...section} />
      <Columns
        side={
          <>
            <Migrations boards={migrations} id={id} />
            <VersionCard {...section} />
            <AboutCard {...section} />
            <ProvidersCard {...section} />
            <ScanProblems {...section} />
            {events && <History events={events} />}
          </>
        }
      >
        <Findings {...section} />
        <Route {...section} />
        <Reads {...section} />
        <Outputs {...section} />
        <Modules {...section} />
        <Replay {...section} />
      </Columns>
    </Page>
  )
}
