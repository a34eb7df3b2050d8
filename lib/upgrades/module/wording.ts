import { listOf } from '@/lib/common/text'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { identityOf } from './goal'
import type { CallJump } from './upgrade'

/** "`module.vpc`", or "its source" for a unit. */
export function describeCall({ address }: ModuleUse): string {
  return address ? `\`${address}\`` : 'its source'
}

/** "Upgrading `module.vpc` from `v1.0.0` to `v2.0.0`" */
export function describeJump({ use, jump }: CallJump): string {
  return `Upgrading ${describeCall(use)} from \`${jump.from ?? 'HEAD'}\` to \`${jump.to}\``
}

/** What a fix names. */
export function moduleAndTag({ use, option }: CallJump): { module: string; tag: string } {
  return { module: moduleOf(use), tag: option.name }
}

export function moduleOf({ link: { repo, url, subdir } }: ModuleUse): string {
  return identityOf({ repo: repo ?? url, subdir })
}

export function quotedList(names: readonly string[], limit = 5): string {
  return listOf(
    names.map((name) => `\`${name}\``),
    limit,
  )
}
