import type { ReactNode } from 'react'
import { ExportMenu } from '@/components/export-menu'
import { Columns, Page } from '@/components/ui/page'
import type { Assessment, StackAssessment } from '@/lib/readiness/assess'
import type { StackEvent } from '@/lib/store/history'
import { Answer } from './answer'
import { AboutCard, ProvidersCard, VersionCard } from './fact-cards'
import { Findings } from './findings'
import { History } from './history'
import { Modules } from './modules'
import { Reads } from './reads'
import { Replay } from './replay'
import { Route } from './route-card'
import { BlindSpots } from './blind-spots'

export interface SectionProps {
  assessment: Assessment
  stack: StackAssessment
  params: URLSearchParams
}

export function Readiness({ events, ...section }: SectionProps & { events: StackEvent[] }): ReactNode {
  const { id, name } = section.stack.profile
  return (
    <Page
      title={name}
      trail={[{ href: '/stacks', label: 'Stacks' }]}
      actions={<ExportMenu scope={`Only ${name}`} filter={{ stack: id }} />}
    >
      <Answer {...section} />
      <Columns
        side={
          <>
            <VersionCard {...section} />
            <AboutCard {...section} />
            <ProvidersCard {...section} />
            <BlindSpots {...section} />
            <History events={events} />
          </>
        }
      >
        <Findings {...section} />
        <Route {...section} />
        <Reads {...section} />
        <Modules {...section} />
        <Replay {...section} />
      </Columns>
    </Page>
  )
}
