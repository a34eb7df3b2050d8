import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Picker } from '@/components/ui/picker'
import { SearchField } from '@/components/ui/search-field'
import { Tabs } from '@/components/ui/tabs'
import { VERDICT_LOOKS } from '@/components/verdict'
import { chipsOf, choicesOf, MOST_CHOICES } from '@/lib/dashboard/stack-facets'
import { hrefOf } from '@/lib/dashboard/urls'
import { type FacetName, FILTER_NAMES, type StackFilter } from '@/lib/reports/filter'
import type { Assessment } from '@/lib/upgrades'
import { VERDICTS } from '@/lib/upgrades/verdicts'

const PICKERS: { name: FacetName; label: string; hint?: string }[] = [
  { name: 'version', label: 'Version', hint: 'A version, or a range such as < 1.5.7' },
  { name: 'repo', label: 'Repo' },
  { name: 'environment', label: 'Environment' },
  { name: 'owner', label: 'Owner' },
  { name: 'module', label: 'Module' },
  { name: 'rule', label: 'Rule' },
  { name: 'wave', label: 'Wave' },
]

interface FiltersProps {
  assessment: Assessment
  filter: StackFilter
  params: URLSearchParams
}

export function Filters({ assessment, filter, params }: FiltersProps): ReactNode {
  return (
    <div role="search" aria-label="Filters" className="flex flex-col gap-2.5">
      <div className="flex flex-wrap items-center gap-2">
        <SearchField label="Name, path or state key" />
        {PICKERS.map(({ name, label, hint }) => {
          const choices = choicesOf(assessment, filter, name)
          const typedHint = hint ?? (choices.length === MOST_CHOICES ? 'Search, or type a full name' : undefined)
          return <Picker key={name} {...{ name, label, choices, typedHint }} chosen={filter[name] ?? []} multiple />
        })}
      </div>
      <Chips assessment={assessment} params={params} />
      <VerdictTabs assessment={assessment} filter={filter} params={params} />
    </div>
  )
}

function VerdictTabs({ assessment, filter, params }: FiltersProps): ReactNode {
  const counts = choicesOf(assessment, filter, 'verdict')
  const hrefFor = (verdict: string | null): string => hrefOf('', { verdict, page: null }, params)
  const all = counts.reduce((sum, { count }) => sum + count, 0)
  const tabs = VERDICTS.map((verdict) => ({
    label: VERDICT_LOOKS[verdict].label,
    href: hrefFor(verdict),
    count: counts.find(({ value }) => value === verdict)?.count ?? 0,
    isCurrent: filter.verdict?.includes(verdict) ?? false,
  }))
  return (
    <Tabs
      label="Verdict"
      tabs={[{ label: 'All', href: hrefFor(null), count: all, isCurrent: !filter.verdict }, ...tabs]}
    />
  )
}

function Chips({ assessment, params }: Omit<FiltersProps, 'filter'>): ReactNode {
  const chips = chipsOf(assessment, params)
  if (chips.length === 0) return null
  const cleared = Object.fromEntries([...FILTER_NAMES, 'page'].map((name) => [name, null]))
  return (
    <div className="flex flex-wrap items-center gap-1.5 text-xs">
      {chips.map(({ name, value, label }) => (
        <Link
          key={`${name} ${value}`}
          href={hrefOf('', { [name]: params.getAll(name).filter((other) => other !== value), page: null }, params)}
          aria-label={`Remove ${name} ${label}`}
          className="flex h-6 max-w-2xl items-center gap-1.5 rounded-md border border-accent/30 bg-accent/8 px-2 hover:border-accent"
        >
          <span className="text-muted">{name}</span> <span className="truncate font-medium">{label}</span>
          <X size={12} className="shrink-0" aria-hidden />
        </Link>
      ))}
      <Link href={hrefOf('', cleared, params)} className="link p-1">
        Clear all
      </Link>
    </div>
  )
}
