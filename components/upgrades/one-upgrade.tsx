import type { ReactNode } from 'react'
import { unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { readFilter } from '@/lib/dashboard/stack-facets'
import { matchingStacks } from '@/lib/dashboard/stack-list'
import { UNKNOWN_VERSION, usersOf } from '@/lib/dashboard/upgrades'
import { hrefOf } from '@/lib/dashboard/urls'
import { describeFilter, FILTER_NAMES } from '@/lib/reports/filter'
import { type Assessment, stacksOlderThan, type Upgradable } from '@/lib/upgrades'
import { Link } from '../link'
import { StackTable } from '../stack-table'
import { Callout } from '../ui/callout'
import { type Crumb, Page } from '../ui/page'
import { Picker } from '../ui/picker'
import { Prose } from '../ui/prose'
import { UpgradeTable } from './upgrade-table'

const CHOICES = ['in-use', 'older-than', 'with']

interface OneUpgradeProps {
  assessment: Assessment
  upgradable: Upgradable
  params: URLSearchParams
  from: Crumb
  /** A further choice that `children` offer, in the parameter `with`. */
  narrowed?: { label: string; stacks: readonly string[] }
  children?: ReactNode
}

/** The stacks that use one binary, provider or module, by version. */
export function OneUpgrade({ assessment, upgradable, params, from, narrowed, children }: OneUpgradeProps): ReactNode {
  const { name, versions, newest } = upgradable
  const [inUse, olderThan] = [params.get('in-use'), params.get('older-than')]
  const { filter, errors } = readFilter(params, assessment.target.text, [...CHOICES, 'kind', 'name', 'provider'])
  const users = usersOf(upgradable, { inUse, olderThan, among: narrowed?.stacks })
  const stacks = matchingStacks(assessment, filter).filter(({ facts }) => users.ids.has(facts.id))
  const leftOut = [...users.ids].filter((id) => !assessment.byId.has(id)).length
  const limits = unique([...versions.map(({ version }) => version), newest].filter((limit) => limit !== null))
  const conditions = [narrowed?.label, describeFilter(filter, assessment)].filter(Boolean).join('; ')
  const cleared = Object.fromEntries([...FILTER_NAMES, ...CHOICES].map((key) => [key, null]))
  return (
    <Page title={name} trail={[from]}>
      <UpgradeTable view={assessment.view} upgradables={[upgradable]} params={params} />
      {children}
      <div className="flex flex-wrap items-center gap-2">
        <Picker
          name="in-use"
          label="Version"
          choices={versions.map(({ version, stacks: ids }) => ({
            value: version ?? UNKNOWN_VERSION,
            count: ids.length,
          }))}
          chosen={inUse === null ? [] : [inUse]}
        />
        <Picker
          name="older-than"
          label="Older than"
          choices={limits
            .map((value) => ({ value, count: stacksOlderThan(upgradable, value).length }))
            .filter(({ count }) => count > 0)}
          chosen={olderThan === null ? [] : [olderThan]}
          typedHint="Any version"
        />
        <p role="status" className="text-muted">
          {plural(stacks.length, 'stack')}
          {conditions && <Prose text={` (${conditions})`} />}, judged for {assessment.target.label}.
          {leftOut > 0 && ` That target does not concern ${plural(leftOut, 'other stack')}.`}
        </p>
        {(conditions || inUse || olderThan) && (
          <Link href={hrefOf('', { ...cleared, page: null }, params)} className="link">
            Clear all
          </Link>
        )}
      </div>
      {[...errors, ...users.errors].map((error) => (
        <Callout key={error} tone="warning">
          {error}
        </Callout>
      ))}
      <StackTable assessment={assessment} stacks={stacks} params={params} />
    </Page>
  )
}
