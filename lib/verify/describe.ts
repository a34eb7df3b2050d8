import { groupBy, required, uniqueBy } from '@/lib/common/collections'
import { formatNumber, listOf, plural, redactUrls } from '@/lib/common/text'
import { describeEvidence } from '@/lib/fleet/evidence'
import { INCONCLUSIVE } from '@/lib/fleet/validation'
import { evidenceOfDiagnostic } from '@/lib/upgrades'
import type { VerifiedStack } from './verify-stacks'

const BAR_WIDTH = 20
const MAX_ERRORS = 10

export interface SkippedStack {
  name: string
  /** A clause. */
  reason: string
}

export function progressBar(done: number, total: number): string {
  const filled = total === 0 ? BAR_WIDTH : Math.floor((BAR_WIDTH * done) / total)
  return `validating [${'#'.repeat(filled).padEnd(BAR_WIDTH, '-')}] ${formatNumber(done)} of ${formatNumber(total)}`
}

/** For the terminal. It has the binary's whole messages, which the evidence leaves out. */
export function describeVerification(verified: VerifiedStack[], skipped: SkippedStack[], runs: number): string {
  const namesOf = (stacks: { name: string }[]): string => listOf(stacks.map(({ name }) => name))
  const failed = verified.filter(({ validation }) => validation.result !== 'passed')
  const sections = [
    ...[...groupBy(failed, describeFailure)].map(([text, stacks]) => `${namesOf(stacks)}: ${text}`),
    ...[...groupBy(skipped, ({ reason }) => reason)].map(([why, stacks]) => `${namesOf(stacks)}: not run, as ${why}.`),
  ]
  const count = (result: string): number => verified.filter(({ validation }) => validation.result === result).length
  const total = `${plural(verified.length + skipped.length, 'stack')} in ${plural(runs, 'run')}`
  const unanswered = formatNumber(count('inconclusive') + skipped.length)
  const summary = `${total}: ${formatNumber(count('passed'))} validated, ${formatNumber(count('refused'))} refused, ${unanswered} without an answer.`
  return [...sections, summary].join('\n\n')
}

function describeFailure({ validation: { binary, reason }, errors }: VerifiedStack): string {
  const messages = uniqueBy(errors.map(describeError), (text) => text)
  const more = messages.length - MAX_ERRORS
  return [
    reason ? `no answer from ${binary}, as ${required(INCONCLUSIVE[reason])}.` : `refused by ${binary}.`,
    ...messages.slice(0, MAX_ERRORS),
    ...(more > 0 ? [`  and ${plural(more, 'more error')}`] : []),
  ].join('\n')
}

function describeError({ summary, detail, at }: VerifiedStack['errors'][number]): string {
  const [place] = evidenceOfDiagnostic('', { at }).map(describeEvidence)
  const lines = detail.split(/\r?\n/).filter((line) => line.trim() !== '')
  const text = [`  ${place ? `${place}: ` : ''}${summary}`, ...lines.map((line) => `    ${line}`)].join('\n')
  return redactUrls(text.replaceAll('\t', '  '))
}
