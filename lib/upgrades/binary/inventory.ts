import type { FleetView } from '@/lib/analysis/fleet-view'
import { groupBy, required, unique } from '@/lib/common/collections'
import { newestKnown } from '@/lib/terraform/compatibility/releases'
import {
  compareReleases,
  compareVersions,
  formatRelease,
  parseVersion,
  releaseFrom,
  type Tool,
  toolName,
} from '@/lib/terraform/version'
import { type Upgradable, versionsInUse } from '../upgradable'

/** A stack whose tool is not known is taken to run Terraform. */
export function binariesInUse({ stackFacts }: FleetView): Upgradable[] {
  const byTool = groupBy(stackFacts, ({ versions }): Tool => versions.tool ?? 'terraform')
  const compare = (a: string, b: string): number => compareVersions(releaseFrom(a).version, releaseFrom(b).version)
  const newestOf = (tool: Tool): string => {
    const inUse = (byTool.get(tool) ?? []).flatMap(({ versions }) => versions.release ?? [])
    return formatRelease(
      required(
        unique([newestKnown(tool), ...inUse])
          .sort(compareReleases)
          .at(-1),
      ),
    )
  }
  // With a release for each tool, neither row's target makes the other's stacks switch.
  const target = (['terraform', 'opentofu'] as const)
    .filter((tool) => byTool.has(tool))
    .map(newestOf)
    .join(',')
  return [...byTool].map(([tool, stacks]) => ({
    kind: 'binary',
    name: toolName(tool),
    versions: versionsInUse(
      stacks.map(({ id, versions: { release } }) => ({ stack: id, version: release && formatRelease(release) })),
      compare,
    ),
    newest: newestOf(tool),
    target,
    isOlder(version, than) {
      const limit = than.replace(/^tofu-/, '')
      return parseVersion(limit) ? compareVersions(releaseFrom(version).version, limit) < 0 : null
    },
  }))
}
