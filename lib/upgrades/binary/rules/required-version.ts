import { describeUse, refKey, type Refusal, refusalsIn, worksOn } from '@/lib/analysis/admission'
import type { Profile } from '@/lib/analysis/stack-facts'
import { groupBy, required, unique, uniqueBy } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import { describeEvidence } from '@/lib/fleet/evidence'
import { obstacleToBackport } from '@/lib/modules/backport'
import { type Offer, offersFor, strandingToday } from '@/lib/modules/suggested-tag-jumps'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { Fix } from '../../fix'
import { type Draft, MAX_EVIDENCE } from '../../rule'
import type { BinaryRule, Move } from '../upgrade'

/** No tag is named without what it would destroy. `tag-jump` gives the details. */
function lossOf(offers: Offer[], tag: string): string {
  const lost = offers.flatMap(({ jump }) => (jump.to === tag ? [...jump.destroyed, ...jump.atRisk] : []))
  return lost.length > 0 ? ` Moving to \`${tag}\` can destroy ${plural(new Set(lost).size, 'object')}.` : ''
}

function bridgeOf({ view, profile, to }: Move, code: CodeView, uses: ModuleUse[], offer: Offer): string {
  const today = profile.versions.assumed
  if (!today || today === to) return ''
  const [tag, release] = [`\`${offer.option.name}\``, formatRelease(today)]
  if (!worksOn(code.effective(required(uses[0]), offer.option.tree), today))
    return ` ${tag} does not work on ${release}, so change both together.`
  const strands = uses.some((use) => {
    const subject = { view, profile, code, use }
    return offersFor(subject, to).some((each) => strandingToday(subject, each, to))
  })
  return strands
    ? ` Applied with ${release}, ${tag} can destroy objects, so change both together.`
    : ` ${tag} works on ${release} too.`
}

function remedyForModule(move: Move, code: CodeView, uses: ModuleUse[]): string {
  const { view, profile, to } = move
  const { modules } = view
  const use = required(uses[0])
  const target = formatRelease(to)
  const offers = uses.flatMap((each) => offersFor({ view, profile, code, use: each }, to))
  const [first] = offers
  const backport = obstacleToBackport(modules, use, [to]) ? '' : ', or backport a wider constraint'
  const isAtTag = modules.releaseOf(use) !== null
  if (!first) {
    const blindSpot = modules.blindSpotOf(use, to.tool)
    const which = isAtTag ? 'later tag' : 'latest tag'
    return blindSpot
      ? `${blindSpot} No ${which} that was read admits ${target}.`
      : `No ${which} admits ${target}. Release one with a wider constraint.`
  }

  const { name } = first.option
  const named = `\`${name}\`, the ${isAtTag ? 'nearest tag that' : 'latest tag, which'} admits ${target}`
  if (first.works) return `Use ${named}${backport}.${bridgeOf(move, code, uses, first)}${lossOf(offers, name)}`
  const working = offers.find(({ works }) => works)?.option.name
  const fault = `${named}, uses what ${target} rejects.`
  return working
    ? `Use \`${working}\`: ${fault}${lossOf(offers, working)}`
    : `Release a tag that works on ${target}: ${fault}`
}

function findingOf(move: Move, code: CodeView, refusals: Refusal[]): Draft {
  const { to, profile } = move
  const uses = unique(refusals.flatMap(({ use }) => use ?? []))
  const [use] = uses
  const texts = listOf(unique(refusals.map(({ text }) => `"${text}"`)), 3)
  const setting = refusals.every(({ isTerragrunts }) => isTerragrunts)
    ? 'terraform_version_constraint'
    : 'required_version'
  const fault = refusals.some(({ isInvalid }) => isInvalid)
    ? `is not a constraint that ${formatRelease(to)} accepts`
    : `refuses ${formatRelease(to)}`
  const places = uniqueBy(
    refusals.map(({ evidence }) => evidence),
    describeEvidence,
  )
  const finding = {
    severity: 'blocker' as const,
    message: `\`${setting}\` ${texts}${use ? ` in ${describeUse(use)}` : ''} ${fault}.`,
    evidence: [...places.slice(0, MAX_EVIDENCE), ...uses.slice(0, MAX_EVIDENCE).map(({ evidence }) => evidence)],
  }
  if (use) {
    const { repo, url, tag, ref } = use.link
    const fix: Fix = { kind: 'leave-module-ref', repo: repo ?? url, ref: tag ?? ref }
    return { ...finding, remedy: remedyForModule(move, code, uses), fix }
  }
  const at = required(places[0])
  const fix: Fix = {
    kind: 'change-constraint',
    at,
    stack: at.file.startsWith(`${code.code.path}/`) ? profile.id : null,
  }
  return { ...finding, remedy: `Change the constraint so that it admits ${formatRelease(to)}.`, fix }
}

/** For the plan, which follows waivers: the constraints that keep the stack from the release. */
export function blockingConstraints(profile: Profile, release: Release): Refusal[] {
  const code = profile.waives('required-version') ? null : profile.codeFor(release.tool)
  return code ? refusalsIn(code, release) : []
}

export const requiredVersion: BinaryRule = {
  id: 'required-version',
  title: 'A version constraint refuses it',
  check(move) {
    const { code, to } = move
    if (!code) return []
    const byRef = groupBy(refusalsIn(code, to), ({ use }) => use && refKey(use))
    return [...byRef.values()].map((refusals) => findingOf(move, code, refusals))
  },
}
