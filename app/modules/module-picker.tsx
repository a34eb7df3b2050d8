import type { ReactNode } from 'react'
import { Picker } from '@/components/ui/picker'
import type { FleetView } from '@/lib/analysis'
import { usageOf } from '@/lib/dashboard/module-usage'

/** Narrows the page to one module, in a repo that has several. */
export function ModulePicker({
  view,
  repo,
  params,
}: {
  view: FleetView
  repo: string
  params: URLSearchParams
}): ReactNode {
  const modules = usageOf(view, repo, null)?.modules ?? []
  if (modules.length < 2) return null
  const choices = [
    { value: '', label: 'All' },
    ...modules.map((module) => ({ value: module || '.', label: module || 'The top folder' })),
  ]
  return <Picker name="module" label="Module" choices={choices} chosen={[params.get('module') ?? '']} />
}
