import { formatNumber, listOf, plural } from '@/lib/common/text'
import type { PartnerRequest, Step, Wave } from '@/lib/planner'
import { type CodeReadiness, codeReadiness, countOf, rankFixes } from '@/lib/upgrades'
import { READY_CODE_MEANING, VERDICT_MEANINGS, VERDICTS } from '@/lib/upgrades/verdicts'
import { aside, heading, inline, item, list, paragraph, prose, status, strong, titled } from '../document/build'
import type { Block, ListItem } from '../document/model'
import type { Scope } from '../scope'
import { hazardAlerts } from './hazards'
import { describeUpgrades } from './wave'

const MAX_FIXES = 3

/** One screen: where the fleet stands, what is wrong today, and what to do next. */
export function summary(scope: Scope): Block[] {
  const { stacks } = scope
  if (stacks.length === 0)
    return [paragraph(scope.isFiltered ? 'No stack matches.' : 'The scan found no stack.'), ...notices(scope)]
  const withoutBucket = codeReadiness(scope.assessment.view, stacks)
  const bars = VERDICTS.map((verdict) => ({
    label: withoutBucket && verdict === 'ready' ? 'code ready' : status(verdict),
    count: withoutBucket
      ? stacks.filter(({ codeVerdict }) => codeVerdict === verdict).length
      : countOf(stacks, verdict),
    note: withoutBucket && verdict === 'ready' ? READY_CODE_MEANING : VERDICT_MEANINGS[verdict],
  }))
  return [
    heading(2, 'Summary'),
    scope.onlyWave ? waveHeadline(scope, scope.onlyWave) : fleetHeadline(scope, withoutBucket),
    ...hazardAlerts(scope),
    { kind: 'bars', columns: ['Verdict', 'Stacks', 'Meaning'], bars },
    ...titled(heading(3, 'What to do next'), [...list(nextItems(scope), true), ...quickFixes(scope)]),
    ...notices(scope),
  ]
}

function fleetHeadline(scope: Scope, withoutBucket: CodeReadiness | null): Block {
  const { stacks, target, unplanned } = scope
  const [done, ready] = [countOf(stacks, 'done'), countOf(stacks, 'ready')]
  const standing = `${formatNumber(done)} of ${plural(stacks.length, 'stack')} ${done === 1 ? 'is' : 'are'} done`
  const waves = scope.waves.filter(({ steps }) => steps.length > 0)
  const steps = waves.flatMap((wave) => wave.steps)
  const size = `${plural(steps.length, 'apply', 'applies')} in ${plural(waves.length, 'wave')}`
  return paragraph(
    withoutBucket && done < stacks.length
      ? inline(strong(withoutBucket.headline), ' ', prose(withoutBucket.advice))
      : strong(
          done === stacks.length
            ? `${standing}.`
            : `${standing}, and ${formatNumber(ready)} can be upgraded to ${target} now.`,
        ),
    steps.length > 0 && ` The plan ${scope.isFiltered ? 'for them ' : ''}takes ${size}.`,
    progressSentence(scope, steps),
    validationSentence(scope),
    unplanned.length > 0 && ` ${plural(unplanned.length, 'stack')} cannot be planned yet.`,
  )
}

function validationSentence({ stacks }: Scope): string | false {
  const binaries = stacks.flatMap(({ validatedBy }) => validatedBy ?? [])
  return (
    binaries.length > 0 &&
    ` The code of ${plural(binaries.length, 'stack')} was validated by ${listOf([...new Set(binaries)])}.`
  )
}

function waveHeadline(scope: Scope, { number, steps }: Wave): Block {
  return paragraph(
    strong(`Wave ${number} upgrades ${describeUpgrades(steps)}.`),
    progressSentence(scope, steps),
    ` The verdicts are for upgrading straight to ${scope.target} today, without the plan.`,
  )
}

function progressSentence(scope: Scope, steps: Step[]): string {
  if (!scope.progress || steps.length === 0) return ''
  const finished = steps.filter((step) => scope.progressOf(step)?.isDone).length
  const unsafe = steps.filter((step) => scope.progressOf(step)?.warnings.length).length
  const gone = steps.filter((step) => scope.progressOf(step)?.status === 'gone').length
  const left = gone > 0 ? ` For ${plural(gone, 'step')}, the stack has left the fleet.` : ''
  const caution = unsafe > 0 ? ` ${plural(unsafe, 'step is', 'steps are')} not safe as planned.` : ''
  return ` Steps done: ${formatNumber(finished)} of ${formatNumber(steps.length)}.${left}${caution}`
}

function nextItems(scope: Scope): ListItem[] {
  const { pendingReleases, waves } = scope
  const isLeft = (step: Step): boolean => scope.isOpen(step)
  const next = waves.find(({ steps }) => steps.some(isLeft))
  if (!next) return []
  const left = next.steps.filter(isLeft)
  const requests = waves
    .filter(({ number }) => number >= next.number)
    .flatMap((wave) => scope.requestsOf(wave).map((request) => ({ ...request, number: wave.number })))
  const backports = `Release ${plural(pendingReleases.length, 'backport')} of module tags, changing only the version constraint.`
  // A filter hides the other stacks' steps, and those of earlier waves still come first.
  const earlier = scope.plan.waves.filter(({ number, steps }) => number < next.number && steps.some(isLeft))
  const awaited = `${earlier.length > 1 ? 'waves' : 'wave'} ${listOf(earlier.map(({ number }) => String(number)))}`
  return [
    ...(pendingReleases.length > 0 ? [item(backports)] : []),
    ...(earlier.length > 0 ? [item(strong(`Wait until the fleet has finished ${awaited}.`))] : []),
    ...asks(requests.filter(({ number }) => number === next.number)),
    item(`Carry out wave ${next.number}, which upgrades ${describeUpgrades(left)}.`),
    ...asks(requests.filter(({ number }) => number > next.number)),
  ]
}

function asks(requests: (PartnerRequest & { number: number })[]): ListItem[] {
  return requests
    .slice(0, MAX_FIXES)
    .map(({ partner, to, number }) => item('Ask ', strong(partner), ` to upgrade to ${to} before wave ${number}.`))
}

/** Work on one stack that clears the last blocker of others. */
function quickFixes({ stacks, onlyWave }: Scope): Block[] {
  if (onlyWave) return []
  const fixes = rankFixes(stacks)
    .filter(({ stack, unblocks }) => stack !== null && unblocks > 0)
    .sort((a, b) => b.unblocks - a.unblocks)
  const texts = fixes.slice(0, MAX_FIXES).map(({ title, unblocks }) => `${title} (unblocks ${formatNumber(unblocks)}).`)
  return texts.length > 0
    ? [paragraph(strong('Small fixes that unblock the most stacks:'), ' ', prose(texts.join(' ')))]
    : []
}

function notices({ assessment, problemsToList: problems }: Scope): Block[] {
  const unread = problems.filter(({ kind }) => kind !== 'suggestion').length
  const texts = [
    ...(unread > 0 ? [`The scan had ${plural(unread, 'problem')}: see “Scan problems”.`] : []),
    ...assessment.notices,
  ]
  return texts.length > 0 ? [aside(prose(texts.join(' ')))] : []
}
