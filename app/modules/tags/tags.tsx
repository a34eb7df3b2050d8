import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Callout } from '@/components/ui/callout'
import { Page } from '@/components/ui/page'
import { Prose } from '@/components/ui/prose'
import { SearchField } from '@/components/ui/search-field'
import { Tabs } from '@/components/ui/tabs'
import { plural } from '@/lib/common/text'
import { refRowsOf } from '@/lib/dashboard/module-usage'
import { compareHref, hrefOf, moduleParam } from '@/lib/dashboard/urls'
import { ModulePicker } from '../module-picker'
import { TagTable } from './tag-table'
import type { TagsProps } from './tags-props'

export function Tags({ assessment, usage, params }: TagsProps): ReactNode {
  const { id, catalogue, stackCount, refs } = usage
  const all = refRowsOf(usage).filter(({ ref }) => ref.includes(params.get('q')?.trim() ?? ''))
  const used = all.filter((row) => row.stackCount > 0)
  const isUsedOnly = params.get('show') === 'used'
  return (
    <Page
      title={id}
      trail={[{ href: '/modules', label: 'Modules' }]}
      lead={`${plural(stackCount, 'stack')} on ${plural(refs.length, 'ref')}. Each tag shows the versions that its required_version allows.`}
      actions={
        (catalogue?.tags.length ?? 0) > 1 && (
          <Link href={compareHref(id, moduleParam(params), null, null)} className="button">
            Compare tags
          </Link>
        )
      }
    >
      {(!catalogue || catalogue.staleBecause) && (
        <Callout tone="warning">
          <p>
            {catalogue ? (
              <Prose text={`These tags are from an earlier scan: ${catalogue.staleBecause}`} />
            ) : (
              'This repo could not be read, so its tags are not known.'
            )}{' '}
            <Link href="/sources#problems" className="link">
              See the problems
            </Link>
          </p>
        </Callout>
      )}
      <div className="flex items-center gap-2">
        <SearchField label="Find a tag" />
        <ModulePicker view={assessment.view} repo={id} params={params} />
        <Tabs
          label="Tags"
          tabs={[
            {
              label: 'All',
              count: all.length,
              href: hrefOf('', { show: null, page: null }, params),
              isCurrent: !isUsedOnly,
            },
            {
              label: 'In use',
              count: used.length,
              href: hrefOf('', { show: 'used', page: null }, params),
              isCurrent: isUsedOnly,
            },
          ]}
        />
      </div>
      <TagTable assessment={assessment} usage={usage} params={params} rows={isUsedOnly ? used : all} />
    </Page>
  )
}
