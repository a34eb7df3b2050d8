import { describeUse } from '@/lib/analysis/admission'
import { providerConstraintsIn, requirementsIn } from '@/lib/analysis/provider-use'
import { required } from '@/lib/common/collections'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { inRepo } from '@/lib/fleet/evidence'
import type { FileEvidence } from '@/lib/fleet/model'
import { describeStops } from '@/lib/modules/intermediate-tags'
import { lostIn, UNSEEN_REPLACEMENTS, warningsOf } from '@/lib/modules/tag-jump'
import type { Action, Plan } from '@/lib/planner/plan'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { lowerBoundOf } from '@/lib/terraform/constraint'
import { childPath } from '@/lib/terraform/file-tree'
import { LOCK_FILE, lockAddress } from '@/lib/terraform/lock-file'
import { formatRelease } from '@/lib/terraform/version'
import type { Finding } from '../finding'
import type { StackAssessment } from '../judge'
import { planInOrder, type StackRoute } from '../plan-in-order'
import type { Assessment } from '../target'
import { ConstraintEdits } from './constraint-edits'
import { adviceFor, jumpTo } from './tag-advice'
import type { ProviderUpgrade, UpgradeOf } from './upgrade'

export function planProviderUpgrade(assessment: Assessment, upgradeOf: UpgradeOf): Plan {
  const open = assessment.stacks.filter(({ verdict }) => verdict !== 'done')
  const upgrades = new Map(open.map((stack) => [stack, required(upgradeOf(stack.facts))]))
  const edits = new ConstraintEdits([...upgrades.values()].filter(({ hasReachedTarget }) => !hasReachedTarget))
  return planInOrder(assessment, (stack) => routeOf(required(upgrades.get(stack)), stack, edits))
}

function routeOf(
  upgrade: ProviderUpgrade,
  { findings }: StackAssessment,
  allEdits: ConstraintEdits,
): StackRoute & { obstacle?: string } {
  const { code, source, current, version, hasReachedTarget } = upgrade
  const blockers = findings.filter(({ severity }) => severity === 'blocker')
  const edits = allEdits.of(upgrade)
  const isHeldByModule = blockers.some(({ fix }) => fix?.kind === 'upgrade-module-for-provider')
  const uses = isHeldByModule ? (code?.uses.filter((use) => adviceFor(upgrade, use)) ?? []) : []
  const lock = hasReachedTarget ? [] : lockAction(upgrade)
  const lines = [
    ...edits.map(({ choosingLine }) => choosingLine),
    ...lock.map(({ evidence }) => evidence),
    ...uses.map(({ evidence }) => evidence),
  ].filter((line) => line !== null)
  const obstacle = obstacleOf(upgrade, blockers, uses)
  // Only a gap keeps it from being done, and no step would close that.
  if (obstacle || (hasReachedTarget && blockers.length === 0)) return { steps: [], lines, obstacle }
  const actions = [
    ...blockers.filter((finding) => isLeftToPeople(upgrade, finding)).map(actionOfFinding),
    ...uses.map((use) => moduleAction(upgrade, use)),
    ...edits.map(({ action }) => action),
    ...lock,
  ]
  const step = hasReachedTarget
    ? { purpose: 'repair' as const, reason: `It has \`${source}\` ${version}, and cannot run as it is.` }
    : { purpose: 'target' as const, reason: `Its upgrade of \`${source}\`.` }
  return {
    steps: [{ ...step, from: hasReachedTarget ? version : (current ?? 'unknown'), to: version, actions }],
    lines,
  }
}

function obstacleOf(upgrade: ProviderUpgrade, blockers: Finding[], uses: ModuleUse[]): string | undefined {
  const { code, use, source, version, to } = upgrade
  if (!code) return 'no scanned code owns its state, so there is no constraint or lock file to change'
  if (!use) return `it is not known whether it uses \`${source}\`, since some of its code was not read`
  if (blockers.some(({ rule }) => rule === 'provider-binary'))
    return `\`${source}\` ${version} needs a newer binary than ${formatRelease(to)}`
  for (const each of uses) {
    const { working, runsOnBinary } = required(adviceFor(upgrade, each))
    if (!working) return `no tag after ${describeUse(each)} is known to work with \`${source}\` ${version}`
    if (!runsOnBinary)
      return `${describeUse(each)} must become \`${working.name}\`, which needs another binary than ${formatRelease(to)}`
  }
  return undefined
}

/** The others are cleared by the step's new tags, constraints and lock file. */
function isLeftToPeople({ source, hasReachedTarget }: ProviderUpgrade, { fix }: Finding): boolean {
  if (fix?.kind === 'upgrade-module-for-provider') return false
  const isOfProvider =
    (fix?.kind === 'resolve-provider-conflict' || fix?.kind === 'fit-locked-provider') && fix.source === source
  return hasReachedTarget || !(isOfProvider || fix?.kind === 'change-constraint')
}

function actionOfFinding({ message, remedy, evidence }: Finding): Action {
  const line = evidence.find((each): each is FileEvidence => each.kind === 'file')
  return { kind: 'code', text: `${message} ${remedy}`, evidence: line ?? null }
}

function moduleAction(upgrade: ProviderUpgrade, use: ModuleUse): Action {
  const jump = jumpTo(upgrade, use, required(adviceFor(upgrade, use)?.working))
  const warnings = warningsOf(jump)
  const stops = jump.stops.length > 0 ? `, applying ${describeStops(jump.stops, jump.using)} first` : ''
  return {
    kind: 'module',
    address: use.address,
    repo: use.link.repo ?? '',
    from: jump.from,
    to: jump.to,
    evidence: use.evidence,
    text: [`Change ${describeUse(use)} to \`${jump.to}\`${stops}.`, ...warnings, UNSEEN_REPLACEMENTS].join(' '),
    timing: 'with',
    via: jump.via,
    awaitsRelease: false,
    destroys: lostIn(jump).length > 0,
    lost: lostIn(jump),
    warnings,
  }
}

function lockAction({ code, use, source, version, to }: ProviderUpgrade): Action[] {
  if (!code || !holds('honoursLockFile', to)) return []
  const { repo, path, lockedProviders } = code.code
  const requirements = requirementsIn(code, source)
  const address = lockAddress(code.tool, source, requirements.find(({ registry }) => registry)?.registry)
  const file = childPath(path, LOCK_FILE)
  const evidence = lockedProviders && inRepo(repo, { file, line: 1 })
  const hasOwnFloor = providerConstraintsIn(code, source).some(({ text, isOwn }) => isOwn && lowerBoundOf(text))
  const isCommitted = !!lockedProviders || !hasOwnFloor
  const reason = use?.locked || !isCommitted ? '' : ' Nothing else in the stack says which version it has.'
  const text = `Lock \`${source}\` at ${version} with the commands in the runbook${isCommitted ? `, and commit \`${file}\`` : ''}.${reason}`
  return [{ kind: 'provider-lock', address, isCommitted, text, evidence }]
}
