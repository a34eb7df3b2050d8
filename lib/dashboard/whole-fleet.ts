import type { FleetView } from '@/lib/analysis'
import { formatRelease } from '@/lib/terraform/version'
import { defaultRelease } from '@/lib/upgrades'
import { defaultTargetOf } from './context'
import { memoize } from './memo'
import { type ParamChanges, stacksHref } from './urls'

const releaseFor = memoize((view: FleetView) => formatRelease(defaultRelease(view)))

/**
 * For a count that is about the whole fleet. A provider or a module target would hide the stacks that do not use it, so
 * the link then names a binary.
 */
export function wholeFleetHref(view: FleetView, params: URLSearchParams, filter: ParamChanges): string {
  const target = params.get('target') || defaultTargetOf(view).text
  return stacksHref({ ...filter, target: target.includes('@') ? releaseFor(view) : null })
}
