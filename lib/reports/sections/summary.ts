import { groupBy } from '@/lib/common/collections'
import { formatNumber, plural } from '@/lib/common/text'
import { versionScale } from '@/lib/graph/colours'
import { releasesOf } from '@/lib/graph/graph'
import { countOf } from '@/lib/readiness/assess'
import { rankFixes } from '@/lib/readiness/fixes'
import type { Step } from '@/lib/readiness/plan/types'
import { VERDICT_MEANINGS, VERDICTS } from '@/lib/readiness/types'
import { compareReleases, formatRelease, seriesOf } from '@/lib/terraform/version'
import { aside, heading, item, list, paragraph, prose, status, strong, titled } from '../document/build'
import type { Bar, Block, ListItem } from '../document/model'
import type { Scope } from '../scope'
import { hazardAlerts } from './hazards'
import { describeMoves } from './wave'

const MAX_FIXES = 3
const MAX_VERSION_BARS = 14

/** One screen: where the fleet stands, what is wrong today, and what to do next. */
export function summary(scope: Scope): Block[] {
  const { stacks, target } = scope
  if (stacks.length === 0)
    return [paragraph(scope.isFiltered ? 'No stack matches.' : 'The scan found no stack.'), ...notices(scope)]
  const done = countOf(stacks, 'done')
  const ready = countOf(stacks, 'ready')
  const standing = `${formatNumber(done)} of ${plural(stacks.length, 'stack')} ${done === 1 ? 'is' : 'are'} done`
  const bars = VERDICTS.map((verdict) => ({
    label: status(verdict),
    count: countOf(stacks, verdict),
    note: VERDICT_MEANINGS[verdict],
  }))
  return [
    heading(2, 'Summary'),
    paragraph(
      strong(
        done === stacks.length ? `${standing}.` : `${standing}, and ${formatNumber(ready)} can go to ${target} now.`,
      ),
      planSentence(scope),
    ),
    ...hazardAlerts(scope),
    { kind: 'bars', columns: ['Verdict', 'Stacks', 'Meaning'], bars },
    ...titled(heading(3, 'What to do next'), [...list(nextItems(scope), true), ...quickFixes(scope)]),
    ...notices(scope),
  ]
}

function planSentence(scope: Scope): string {
  const { waves, unplanned, progress } = scope
  const steps = waves.flatMap((wave) => wave.steps)
  const left = unplanned.length > 0 ? ` ${plural(unplanned.length, 'stack')} cannot be planned yet.` : ''
  if (steps.length === 0) return left
  const size = `${plural(steps.length, 'apply', 'applies')} in ${plural(waves.filter((wave) => wave.steps.length > 0).length, 'wave')}`
  const finished = steps.filter((step) => scope.progressOf(step)?.isDone).length
  const unsafe = steps.filter((step) => scope.progressOf(step)?.warnings.length).length
  const course = progress ? `, with ${formatNumber(finished)} done` : ''
  const caution = unsafe > 0 ? ` ${plural(unsafe, 'step is', 'steps are')} no longer safe as planned.` : ''
  return ` The plan ${scope.isFiltered ? 'for them ' : ''}takes ${size}${course}.${caution}${left}`
}

function nextItems(scope: Scope): ListItem[] {
  const { pendingReleases, waves } = scope
  const isLeft = (step: Step): boolean => !scope.progressOf(step)?.isDone
  const next = waves.find(({ steps }) => steps.some(isLeft))
  if (!next) return []
  const left = next.steps.filter(isLeft)
  const requests = waves
    .filter(({ number }) => number >= next.number)
    .flatMap(({ number, requests }) => requests.map((request) => ({ ...request, number })))
  const backports = `Release ${plural(pendingReleases.length, 'backport')} of module tags, changing only the version constraint.`
  return [
    ...(pendingReleases.length > 0 ? [item(backports)] : []),
    item(`Take wave ${next.number}, which moves ${plural(left.length, 'stack')}: ${describeMoves(left)}.`),
    ...requests
      .slice(0, MAX_FIXES)
      .map(({ partner, to, number }) => item('Ask ', strong(partner), ` to move to ${to} before wave ${number}.`)),
  ]
}

/** Work on one stack that clears the last blocker of others. */
function quickFixes({ stacks }: Scope): Block[] {
  const fixes = rankFixes(stacks).filter(({ stack, frees }) => stack !== null && frees > 0)
  const texts = fixes.slice(0, MAX_FIXES).map(({ title, frees }) => `${title} (frees ${formatNumber(frees)}).`)
  return texts.length > 0 ? [paragraph(strong('Small fixes that unblock the most:'), ' ', prose(texts.join(' ')))] : []
}

function notices({ assessment, problems }: Scope): Block[] {
  const unread = problems.filter(({ kind }) => kind !== 'suggestion').length
  const texts = [
    ...(unread > 0 ? [`The scan met ${plural(unread, 'problem')}: see “Blind spots”.`] : []),
    ...assessment.notices,
  ]
  return texts.length > 0 ? [aside(prose(texts.join(' ')))] : []
}

/** Oldest first. A fleet with too many releases to list is counted by series. */
export function versionChart({ stacks, assessment }: Scope): Block[] {
  const colourOf = versionScale(releasesOf(assessment))
  const known = stacks
    .flatMap(({ profile }) => profile.versions.release ?? [])
    .sort(compareReleases)
    .map(formatRelease)
  const bySeries = new Set(known).size > MAX_VERSION_BARS
  const bars: Bar[] = [...groupBy(known, (release) => (bySeries ? `${seriesOf(release)}.x` : release))].map(
    ([label, members]) => ({ label, count: members.length, colour: colourOf(members.at(-1) ?? null) }),
  )
  if (known.length < stacks.length)
    bars.push({ label: 'unknown', count: stacks.length - known.length, colour: colourOf(null) })
  const unpinned = stacks.filter(({ profile }) => profile.versions.basis === 'state').length
  const caveat = `For ${plural(unpinned, 'stack')} with no pin, this is what last wrote the state, and so only a lower bound.`
  return bars.length > 0
    ? [{ kind: 'bars', columns: ['Version', 'Stacks'], bars }, ...(unpinned > 0 ? [aside(caveat)] : [])]
    : []
}
