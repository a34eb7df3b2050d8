import { chunks, groupBy, required, unique } from '@/lib/common/collections'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import { type Action, describeStepGroup, type Step, type StepProgress, unsafeLabel, type Wave } from '@/lib/planner'
import {
  abridged,
  alert,
  code,
  details,
  heading,
  inline,
  item,
  list,
  names,
  paragraph,
  prose,
  strong,
  table,
} from '../document/build'
import type { Block, Inline, ListItem } from '../document/model'
import type { Scope } from '../scope'
import { allObjects } from './objects'

const MAX_NAMES = 6
/** A row cannot be split between printed pages. */
const MAX_NAMES_IN_ROW = 20
const CAUTION_LIMITS = { shown: 5, folded: 100, rest: '`--format json` has every step' }

export function progressLabel({ status, isDone }: StepProgress): string {
  if (status === 'pinned') return isDone ? 'done: pinned' : 'pinned; the state must show the apply'
  return { todo: 'to do', confirmed: 'done: confirmed by state', gone: 'no longer in the fleet' }[status]
}

/** "3 done", or "3 done, 1 left the fleet". */
export function describeDone(scope: Scope, steps: readonly Step[]): string {
  const done = steps.filter((step) => scope.progressOf(step)?.isDone).length
  const gone = steps.filter((step) => scope.progressOf(step)?.status === 'gone').length
  return `${formatNumber(done)} done${gone > 0 ? `, ${formatNumber(gone)} left the fleet` : ''}`
}

/** "4 stacks to 1.9.8", or "45 stacks: 27 to 0.13.7 and 18 to 1.9.8". */
export function describeUpgrades(steps: readonly Step[]): string {
  const byRelease = [...groupBy(steps, ({ to }) => to)].sort(([, a], [, b]) => b.length - a.length)
  const total = plural(steps.length, 'stack')
  const repairs = steps.filter(({ purpose }) => purpose === 'repair').length
  const already = repairs > 0 ? ` (${plural(repairs, 'stack is', 'stacks are')} there already, but not yet done)` : ''
  if (byRelease.length === 1) return `${total} to ${byRelease[0]?.[0]}${already}`
  return `${total}: ${listOf(byRelease.map(([to, same]) => `${formatNumber(same.length)} to ${to}`))}${already}`
}

/** `listsSteps`: whether there is room for a row for each stack. */
export function waveBlocks(scope: Scope, wave: Wave, listsSteps: boolean): Block[] {
  const { number, steps } = wave
  const requests = scope.requestsOf(wave)
  const moves = [...groupBy(steps, ({ to, purpose }) => `${to} ${purpose}`).values()].sort(
    (a, b) => b.length - a.length,
  )
  const stepRows = listsSteps ? stepTable(scope, steps) : []
  return [
    heading(
      3,
      `Wave ${number}: ${plural(steps.length, 'stack')}${scope.progress ? `, ${describeDone(scope, steps)}` : ''}`,
    ),
    ...wave.requests.flatMap((request) =>
      requests.includes(request) ? [] : paragraph(`Done: ${request.partner} runs ${request.to} or later.`),
    ),
    ...requests.map(({ partner, from, to, stacks }) =>
      alert(
        strong(`Before this wave, ${partner} must confirm an upgrade from ${from} to ${to}.`),
        stacks.length > 0 &&
          inline(
            ' They read ',
            names(
              stacks.map((id) => scope.nameOf(id)),
              MAX_NAMES,
            ),
            '.',
          ),
      ),
    ),
    ...list(moves.flatMap((same) => upgradeItem(scope, same))),
    ...cautions(scope, steps),
    ...(scope.filter.wave?.length ? stepRows : details(`Each stack’s changes in wave ${number}`, stepRows)),
  ]
}

function upgradeItem(scope: Scope, steps: Step[]): ListItem[] {
  const [first] = steps
  if (!first) return []
  const origins = listOf(unique(steps.map(({ from }) => from)).sort(scope.assessment.target.compareVersions), 6)
  const stacks = names(
    steps.map(({ stack }) => scope.nameOf(stack)),
    MAX_NAMES,
  )
  const reasons = first.purpose === 'target' ? [] : unique(steps.map(({ reason }) => reason))
  const changes = changesOf(steps.flatMap(({ actions }) => actions))
  return [
    {
      text: inline(strong(`${plural(steps.length, 'stack')} to ${first.to}`), `, from ${origins}: `, stacks, '.'),
      blocks: list([
        ...reasons
          .slice(0, 1)
          .map((reason) =>
            item(reasons.length > 1 && ['For example, ', code(scope.nameOf(first.stack)), ': '], prose(reason)),
          ),
        ...(changes ? [item(`Changes: ${changes}.`)] : []),
      ]),
    },
  ]
}

function changesOf(actions: Action[]): string {
  const nouns: [Action['kind'], string, string?][] = [
    ['pin', 'pin'],
    ['module', 'module ref'],
    ['constraint', 'constraint'],
    ['code', 'manual task', 'manual tasks'],
  ]
  const counts = groupBy(actions, ({ kind }) => kind)
  return listOf(
    nouns.flatMap(([kind, one, many]) => (counts.has(kind) ? plural(counts.get(kind)?.length ?? 0, one, many) : [])),
  )
}

/** Warnings that must be visible without unfolding the table. */
export function cautions(scope: Scope, steps: Step[]): Block[] {
  const left = steps.filter((step) => scope.isOpen(step))
  const all = left.flatMap((step) => {
    const progress = scope.progressOf(step)
    const texts = [
      ...(progress?.warnings.map((text) => [`${unsafeLabel(progress)}:`, text]) ?? []),
      ...step.actions.flatMap((action) =>
        action.kind === 'module' && action.destroys ? [['Can destroy:', action.text]] : [],
      ),
      ...(step.group ? [[`Together, as ${step.group}:`, describeStepGroup(step)]] : []),
      ...unique(
        scope
          .gapsOf(step)
          .filter(({ rule }) => scope.assessment.view.hasBucket || rule !== 'no-state')
          .map(({ message }) => message),
      ).map((text) => ['Unverified:', text]),
    ]
    return texts.map(([label = '', text = '']) => ({ label, text, name: scope.nameOf(step.stack) }))
  })
  const lostByText = new Map(
    left.flatMap(({ actions }) => actions.flatMap((one) => (one.kind === 'module' ? [[one.text, one.lost]] : []))),
  )
  const isGap = (label: string | undefined): number => Number(label === 'Unverified:')
  const groups = [...groupBy(all, ({ label, text }) => label + text).values()].sort(
    ([a], [b]) => isGap(a?.label) - isGap(b?.label),
  )
  if (groups.length === 0) return []
  return [
    paragraph('Take care with these:'),
    ...abridged(groups, CAUTION_LIMITS, (some) =>
      list(
        some.map((same) => {
          const { label, text } = required(same[0])
          return {
            text: inline(strong(label), ' ', names(unique(same.map(({ name }) => name)), MAX_NAMES), '. ', prose(text)),
            blocks: allObjects(text, lostByText.get(text)),
          }
        }),
      ),
    ),
  ]
}

/** Stacks with the same upgrade and the same changes share a row. */
function stepTable(scope: Scope, steps: Step[]): Block[] {
  const cellsOf = (step: Step): Inline[] => {
    const progress = scope.progressOf(step)
    const changes = step.actions.map(({ text }) => text).join(' ') || 'None: only apply.'
    const awaited = scope.waitsOf(step).map(({ stack }) => scope.nameOf(stack))
    return [
      [upgradeLabel(step)],
      ...(progress ? [[progressLabel(progress)]] : []),
      inline(prose(changes), awaited.length > 0 && inline(' Waits for ', names(awaited, MAX_NAMES), '.')),
    ]
  }
  const rows = steps.map((step) => ({ name: scope.nameOf(step.stack), cells: cellsOf(step) }))
  return table(
    ['Stacks', 'Upgrade', ...(scope.progress ? ['Status'] : []), 'Changes'],
    [...groupBy(rows, ({ cells }) => JSON.stringify(cells)).values()].flatMap((same) =>
      chunks(same, MAX_NAMES_IN_ROW).map((some) => [names(some.map(({ name }) => name)), ...(some[0]?.cells ?? [])]),
    ),
  )
}

/** With no-break spaces, so that a narrow column keeps it on one line. */
function upgradeLabel({ from, to }: Step): string {
  return `${from}\u00a0→\u00a0${to}`
}
