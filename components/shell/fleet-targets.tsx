import type { ReactNode } from 'react'
import { unique } from '@/lib/common/collections'
import { pageContext } from '@/lib/dashboard/context'
import { compareReleases, formatRelease } from '@/lib/terraform/version'
import { TargetPicker } from './target-picker'

export async function FleetTargets(): Promise<ReactNode> {
  // An error in the layout would take the whole shell with it. The page meets the same error, and shows it.
  const context = await pageContext(new URLSearchParams()).catch(() => null)
  if (context?.kind !== 'ready') return null
  const { view, target } = context.assessment
  const inUse = unique(view.stackFacts.flatMap(({ versions }) => versions.release ?? []))
  return <TargetPicker fallback={target.text} inUse={inUse.sort(compareReleases).reverse().map(formatRelease)} />
}
