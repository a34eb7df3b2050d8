import { ableToRead, eitherOf, lockedOut, newFailures, type StateFeatures } from '@/lib/analysis'
import { groupBy, unique } from '@/lib/common/collections'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import { matchesAny } from '@/lib/config/globs'
import { describeReleases, READ_RULES } from '@/lib/terraform/compatibility/state-reads'
import { locationUrl } from '@/lib/terraform/state/location'
import { formatRelease, type Release, releaseFrom } from '@/lib/terraform/version'
import type { StackAssessment } from '@/lib/upgrades'
import { abridged, aside, code, heading, item, list, paragraph, prose, strong, table } from './document/build'
import { printMarkdown } from './document/markdown'
import type { Block } from './document/model'
import type { Scope } from './scope'
import { sampleLabel } from './sections/opening'

const STATE_LIMITS = { shown: 10, folded: Infinity, rest: '' }

/** A state that the upgrade will rewrite. */
interface Rewrite {
  url: string
  /** Null when the state could not be read. */
  before: StateFeatures | null
  /** The worst of what it may hold on the way and at the end. */
  after: StateFeatures
  /** The first wave that breaks a reader; null if there is none, or its upgrade is not planned yet. */
  wave: number | null
}

/** It goes to people outside the team, so it names states and versions, and no stack, repo, finding or partner. */
export function noticeReport(scope: Scope): string {
  const covered = statesOfInterest(scope)
  const isPartial = covered.length < scope.assessment.stacks.length
  const rewrites = covered.flatMap((stack) => rewriteOf(scope, stack) ?? [])
  const groups = groupBy(rewrites, ({ before, after }) => lockedOut(before, after).join())
  const harmless = groups.get('') ?? []
  groups.delete('')
  const affected = rewrites.length - harmless.length
  return printMarkdown([
    heading(1, `We are upgrading to ${scope.assessment.target.label}`),
    aside(`A notice for those who read our Terraform state, ${scope.assessment.view.today}`),
    ...sampleLabel(scope),
    affected > 0
      ? paragraph(
          strong(`Some versions will no longer be able to read ${affected} of our states.`),
          prose(
            ' If you read one with `terraform_remote_state`, check your version below, upgrade if you need to, and tell us which version you run.',
          ),
        )
      : paragraph(
          strong('You need not do anything.'),
          ' Every version that can read these states today will still be able to.',
        ),
    ...(isPartial
      ? [
          paragraph(
            'This notice covers only some of our states. If you read one that it does not name, please tell us.',
          ),
        ]
      : []),
    ...[...groups.values()].flatMap(groupBlocks),
    ...(harmless.length > 0
      ? [
          heading(2, `No action needed: ${plural(harmless.length, 'state')}`),
          paragraph('These will be rewritten too, and every version that reads them today still can.'),
          ...stateList(harmless),
        ]
      : []),
  ])
}

/** If tfleet.yaml lists the states that outsiders read, the notice names only those. A filter overrides that. */
function statesOfInterest({ stacks, isFiltered, assessment }: Scope): StackAssessment[] {
  const { partners, unknown_readers: unknownReaders } = assessment.view.policy
  const globs = [...unknownReaders, ...partners.flatMap(({ reads }) => reads)]
  const declared = stacks.filter(
    ({ facts: { stack } }) => stack.location && matchesAny(globs, locationUrl(stack.location)),
  )
  return isFiltered || declared.length === 0 ? stacks : declared
}

function rewriteOf(scope: Scope, { facts, destination }: StackAssessment): Rewrite | null {
  const { stack, stored: before, versions } = facts
  const steps = scope.stepsOf(facts.id)
  const written = facts.mayWrite(destination)
  // A stack that is done can still have a pin, or a validation, that it has not applied yet.
  const isSettled =
    steps.length === 0 && versions.stateRelease === destination && lockedOut(before, written).length === 0
  if (!stack.location || isSettled) return null
  const binaryAt = (to: string): Release => (scope.assessment.target.binary ? releaseFrom(to) : destination)
  const stops = steps.map(({ to, wave }) => ({ wave, state: facts.mayWrite(binaryAt(to)) }))
  return {
    url: locationUrl(stack.location),
    before,
    after: stops.map(({ state }) => state).reduce((worst, state) => eitherOf(worst, state), written),
    wave: stops.find(({ state }) => lockedOut(before, state).length > 0)?.wave ?? null,
  }
}

function groupBlocks(rewrites: Rewrite[]): Block[] {
  const [first] = rewrites
  if (!first) return []
  const { before, after } = first
  const rows = [...groupBy(newFailures(before, after), ({ fix }) => fix)].map(([fix, failures]) => {
    const readers = new Set(failures.map(({ release }) => release))
    const errors = unique(failures.map(({ rule }) => `\`${READ_RULES[rule].error}\``))
    return [
      [
        listOf(
          describeReleases((reader) => readers.has(reader)),
          Infinity,
        ),
      ],
      [fix ? formatRelease(fix) : 'no release can read it'],
      prose(errors.join(' or ')),
    ]
  })
  return [
    heading(
      2,
      `Check your version if you read ${rewrites.length === 1 ? 'this state' : `one of these ${formatNumber(rewrites.length)}`}`,
    ),
    ...stateList(rewrites),
    ...table(['If you run', 'Upgrade to at least', 'Or you will see'], rows),
    paragraph(strong('Safe before and after:'), ` ${ableToRead(before ? eitherOf(before, after) : after).join(', ')}.`),
  ]
}

function stateList(rewrites: Rewrite[]): Block[] {
  return abridged(rewrites, STATE_LIMITS, (some) =>
    list(some.map(({ url, wave }) => item(code(url), wave !== null && `, in wave ${wave} of our plan`))),
  )
}
