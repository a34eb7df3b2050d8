import type { FleetView } from '@/lib/analysis/fleet-view'
import { unique } from '@/lib/common/collections'
import { newestKnown } from '@/lib/terraform/compatibility/releases'
import { compareReleases, isAtLeast, type Release, type Tool } from '@/lib/terraform/version'
import { binaryTarget } from './binary/target'
import { parseTarget } from './kinds'
import type { Target } from './target'

/** The target of tfleet.yaml. Without one, a release for each tool in use, so that no stack switches tools unasked. */
export function defaultTarget(view: FleetView): Target {
  if (view.policy.target) return parseTarget(view.policy.target)
  const [first = 'terraform', second] = toolsInUse(view)
  return binaryTarget(defaultRelease(view, first), second && defaultRelease(view, second))
}

/** The tool's newest 1.x release in a fleet that runs several; else the newest known. */
export function defaultRelease(view: FleetView, tool: Tool = toolsInUse(view)[0] ?? 'terraform'): Release {
  const inUse = unique(view.stackFacts.flatMap(({ versions }) => versions.release ?? []))
    .filter((release) => release.tool === tool)
    .sort(compareReleases)
  const newest = inUse.at(-1)
  return newest && inUse.length > 1 && isAtLeast(newest.version, '1.7.0') ? newest : newestKnown(tool)
}

/** The most used first. */
function toolsInUse({ stackFacts }: FleetView): Tool[] {
  const count = (tool: Tool): number => stackFacts.filter(({ versions }) => versions.tool === tool).length
  return (['terraform', 'opentofu'] as const).filter((tool) => count(tool) > 0).sort((a, b) => count(b) - count(a))
}
