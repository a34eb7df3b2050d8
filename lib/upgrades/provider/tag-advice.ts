import { refKey } from '@/lib/analysis/admission'
import type { TagOption } from '@/lib/analysis/module-index'
import { required } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { type TagJump, tagJumpOf } from '@/lib/modules/tag-jump'
import { formatRelease } from '@/lib/terraform/version'
import type { Fix } from '../fix'
import type { FindingDraft } from '../rule'
import type { TagAdvice } from './tag-finder'
import type { ProviderUpgrade } from './upgrade'

export function adviceFor(upgrade: ProviderUpgrade, use: ModuleUse): TagAdvice | null {
  return upgrade.tags.adviceFor(required(upgrade.code), use, upgrade, upgrade.to)
}

/** That the tag needs the new provider is the point of the jump, and no cost of it. */
export function jumpTo({ view, facts, to, source }: ProviderUpgrade, use: ModuleUse, option: TagOption): TagJump {
  const jump = tagJumpOf(view, facts, use, option, to)
  return {
    ...jump,
    breaking: jump.breaking.filter(({ kind, name }) => kind !== 'provider-constraint' || name !== source),
  }
}

/** One fix for a module at all of its refs, so that modules are ranked by the stacks that they hold back. */
export function fixOfModule({ source, version }: ProviderUpgrade, { link }: ModuleUse): Fix {
  const module = [link.repo ?? link.url, link.subdir].filter(Boolean).join('//')
  return { kind: 'upgrade-module-for-provider', module, source, version }
}

/** Which tag to take. None is named without what it would destroy; `tag-jump` gives the details. */
export function describeAdvice(upgrade: ProviderUpgrade, use: ModuleUse): string {
  const { view, code, version, to } = upgrade
  const { admitting, working, runsOnBinary } = adviceFor(upgrade, use) ?? {}
  const isAtTag = view.modules.releaseOf(use) !== null
  const refusedCode =
    admitting && admitting !== working && `\`${admitting.name}\` is the first to allow ${version}, but`
  if (!working) {
    const none = refusedCode
      ? `${refusedCode} the provider refuses its code, and that of every later tag that does.`
      : `No ${isAtTag ? 'later' : 'latest'} tag that was read works with ${version}.`
    return [view.modules.unreadTagsOf(use, to.tool) ?? [], none, 'Release one that does.'].flat().join(' ')
  }
  const lost = required(code)
    .uses.filter((each) => refKey(each) === refKey(use))
    .flatMap((each) => {
      const { destroyed, atRisk } = jumpTo(upgrade, each, working)
      return [...destroyed, ...atRisk]
    })
  return [
    `Use \`${working.name}\`, the ${isAtTag ? 'nearest tag that' : 'latest tag, which'} ${admitting === working ? 'allows' : 'works with'} ${version}.`,
    refusedCode && `${refusedCode} it does not work with that version and this binary.`,
    !runsOnBinary && `It does not work on ${formatRelease(to)}, so upgrade the binary first.`,
    lost.length > 0 && `Upgrading to it can destroy ${plural(new Set(lost).size, 'object')}.`,
  ]
    .filter(Boolean)
    .join(' ')
}

/** For code that the provider refuses. In a module from another repo, the remedy is another tag. */
export function asBlocker(
  upgrade: ProviderUpgrade,
  use: ModuleUse | null,
  name: string,
  finding: Omit<FindingDraft, 'severity'>,
): FindingDraft {
  if (!use) return { ...finding, severity: 'blocker', fix: { kind: 'change-provider-code', name } }
  const remedy = `${describeAdvice(upgrade, use)} Or change the module. ${finding.remedy}`
  return { ...finding, severity: 'blocker', remedy, fix: fixOfModule(upgrade, use) }
}
