import { describeUse, worksOn } from '@/lib/analysis/admission'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { type Backport, isUnblockedBy, sameCodeAt } from '@/lib/modules/backport'
import { describeStops, type UseInStack } from '@/lib/modules/intermediate-tags'
import { type PlannedTagJump, tagJumpsAlong } from '@/lib/modules/planned-tag-jumps'
import { describeUnsourced, unsourcedProviders } from '@/lib/modules/provider-sources'
import { lostIn, UNSEEN_REPLACEMENTS, warningsOf } from '@/lib/modules/tag-jump'
import type { Action } from '@/lib/planner/plan'
import { formatRelease, type Release } from '@/lib/terraform/version'

/**
 * The tag upgrades of one module over a stack's steps. `releases` starts with today's; the result has one list per
 * step.
 */
export function moduleActions(
  subject: UseInStack & { backport: Backport | undefined },
  releases: readonly Release[],
): Action[][] {
  const { view, code, use, backport } = subject
  const steps = releases.slice(1)
  const atBackport = backport && sameCodeAt(view.modules, code, use, backport.from)
  const takesBackport = atBackport && isUnblockedBy(backport, atBackport, steps)
  const firstHeld = steps.findIndex((to) => use.tree && !worksOn(use.tree, to))
  const plannedJumps = takesBackport ? [] : tagJumpsAlong(subject, releases)
  let { tree } = use
  return steps.map((to, index) => {
    const [old = to, planned] = [releases[index], plannedJumps[index]]
    if (planned)
      tree =
        planned.jump &&
        (view.modules.optionAt(use.link.repo, use.link.subdir, planned.jump.to, code.tool)?.tree ?? null)
    return [
      ...(takesBackport && index === firstHeld ? [backportAction(use, backport)] : []),
      ...(planned ? [tagJumpAction(subject, planned, old, to)] : []),
      ...sourceActions(use, tree ? unsourcedProviders(tree, old, to) : []),
    ]
  })
}

function sourceActions({ link, evidence }: ModuleUse, providers: string[]): Action[] {
  if (providers.length === 0) return []
  return [{ kind: 'code', text: `Check the module from \`${link.repo}\`: ${describeUnsourced(providers)}.`, evidence }]
}

function backportAction(use: ModuleUse, { tag }: Backport): Action {
  return {
    kind: 'module',
    address: use.address,
    repo: use.link.repo ?? '',
    from: use.link.tag,
    to: tag,
    evidence: use.evidence,
    text: `Change ${describeUse(use)} to the backport \`${tag}\`, which changes only the constraint.`,
    timing: 'with',
    via: [],
    awaitsRelease: true,
    destroys: false,
    warnings: [],
  }
}

function tagJumpAction({ view, use }: UseInStack, planned: PlannedTagJump, old: Release, to: Release): Action {
  const { from, jump, timing, isUnsafeWithOld } = planned
  const { address, link, evidence } = use
  if (!jump) {
    const release = `Release a tag of \`${link.repo}\` that works on ${formatRelease(to)}, and use it in place of \`${from ?? 'HEAD'}\`.`
    return { kind: 'code', text: [release, view.modules.unreadTagsOf(use, to.tool) ?? []].flat().join(' '), evidence }
  }
  const warnings = warningsOf(jump)
  const caution = isUnsafeWithOld ? [`Do not apply it with ${formatRelease(old)}, which can destroy objects.`] : []
  const when = timing === 'before' ? `First, still on ${formatRelease(old)}, change and apply` : 'Change'
  const stops = jump.stops.length > 0 ? `, applying ${describeStops(jump.stops, jump.using)} first` : ''
  const change = `${when} ${describeUse({ ...use, link: { ...link, tag: from } })} to \`${jump.to}\`${stops}.`
  return {
    kind: 'module',
    address,
    repo: link.repo ?? '',
    from,
    to: jump.to,
    evidence,
    text: [change, ...warnings, ...caution, UNSEEN_REPLACEMENTS].join(' '),
    timing,
    via: jump.via,
    awaitsRelease: false,
    destroys: lostIn(jump).length > 0,
    lost: lostIn(jump),
    warnings: [...warnings, ...caution],
  }
}
