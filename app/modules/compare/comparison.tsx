import { ArrowRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { Callout } from '@/components/ui/callout'
import { Page } from '@/components/ui/page'
import { Picker } from '@/components/ui/picker'
import { latestAfter, type RepoUsage } from '@/lib/dashboard/module-usage'
import { compareTags, defaultTags, summariseComparison, tagChoices } from '@/lib/dashboard/tag-comparison'
import { moduleParam, tagsHref } from '@/lib/dashboard/urls'
import type { Assessment } from '@/lib/upgrades'
import { ModulePicker } from '../module-picker'
import { Consumers } from './consumers'
import { Differences } from './differences'

interface ComparisonProps {
  assessment: Assessment
  usage: RepoUsage
  params: URLSearchParams
}

export function Comparison({ assessment, usage, params }: ComparisonProps): ReactNode {
  const { view } = assessment
  const repo = usage.id
  const subfolder = moduleParam(params)
  const defaults = defaultTags(usage)
  const from = params.get('from') || defaults?.from || ''
  const to = params.get('to') || latestAfter(usage, from) || defaults?.to || ''
  const comparison = compareTags(assessment, {
    repo,
    module: subfolder,
    from,
    to,
    everyConsumer: params.get('consumers') === 'all',
  })
  const choices = tagChoices(usage)
  return (
    <Page
      title="Compare tags"
      trail={[
        { href: '/modules', label: 'Modules' },
        { href: tagsHref(repo, subfolder), label: repo },
      ]}
      lead={comparison && summariseComparison(comparison, to)}
    >
      <div className="flex items-center gap-2">
        <Picker name="from" label="From" choices={choices} chosen={[from]} typedHint="Search, or type a tag" />
        <ArrowRight size={14} className="text-muted" aria-hidden />
        <Picker name="to" label="To" choices={choices} chosen={[to]} typedHint="Search, or type a tag" />
        <ModulePicker view={view} repo={repo} params={params} />
      </div>
      {comparison ? (
        <>
          <Consumers view={view} consumers={comparison.consumers} from={from} to={to} params={params} />
          <Differences modules={comparison.modules} params={params} />
        </>
      ) : (
        <Callout tone="warning">
          {defaults
            ? `“${view.modules.tagOf(repo, to) ? from : to}” is not a tag of this repo. Choose another.`
            : 'No tag of this repo is known.'}
        </Callout>
      )}
    </Page>
  )
}
