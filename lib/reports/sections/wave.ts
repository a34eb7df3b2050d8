import { groupBy, unique } from '@/lib/common/collections'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import { sortReleases } from '@/lib/graph/colours'
import type { StepProgress } from '@/lib/readiness/plan/progress'
import type { Action, Purpose, Step, Wave } from '@/lib/readiness/plan/types'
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

const MAX_NAMES = 6
const CAUTION_LIMITS = { shown: 5, folded: 100, rest: '`--format json` has every step' }

export const PURPOSE_LABELS: Record<Purpose, string> = {
  target: 'the target',
  'required-stop': 'a required stop',
  'advised-stop': 'an advised stop',
  unblock: 'a small move that lets others go',
  repair: 'a repair, with no change of version',
}

export function progressLabel({ status, isDone }: StepProgress): string {
  if (status === 'pinned') return isDone ? 'done: pinned' : 'pinned; the state must show the apply'
  return { todo: 'to do', confirmed: 'done: confirmed by state', gone: 'no longer in the fleet' }[status]
}

/** `listsSteps`: whether there is room for a row for each stack. */
export function waveBlocks(scope: Scope, wave: Wave, listsSteps: boolean): Block[] {
  const { number, steps, requests } = wave
  const done = steps.filter((step) => scope.progressOf(step)?.isDone).length
  const left = steps.filter((step) => !scope.progressOf(step)?.isDone)
  const moves = [...groupBy(steps, ({ to, purpose }) => `${to} ${purpose}`).values()].sort(
    (a, b) => b.length - a.length,
  )
  const stepRows = listsSteps ? stepTable(scope, steps) : []
  return [
    heading(
      3,
      `Wave ${number}: ${plural(steps.length, 'stack')}${scope.progress ? `, ${formatNumber(done)} done` : ''}`,
    ),
    ...requests.map(({ partner, from, to, stacks }) =>
      alert(
        strong(`Before this wave, ${partner} must confirm a move from ${from} to ${to}.`),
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
    ...list(moves.flatMap((same) => moveItem(scope, same))),
    ...cautions(scope, left),
    ...(scope.filter.wave?.length ? stepRows : details(`Each stack’s changes in wave ${number}`, stepRows)),
  ]
}

function moveItem(scope: Scope, steps: Step[]): ListItem[] {
  const [first] = steps
  if (!first) return []
  const origins = listOf(sortReleases(steps.map(({ from }) => from)), 6)
  const stacks = names(
    steps.map(({ stack }) => scope.nameOf(stack)),
    MAX_NAMES,
  )
  const [reason, ...otherReasons] = unique(steps.map((step) => step.reason))
  const changes = changesOf(steps.flatMap(({ actions }) => actions))
  return [
    {
      text: inline(
        strong(`${plural(steps.length, 'stack')} to ${first.to}`),
        `, ${PURPOSE_LABELS[first.purpose]}, from ${origins}: `,
        stacks,
        '.',
      ),
      blocks: list([
        ...(reason && otherReasons.length === 0 && first.purpose !== 'target' ? [item(prose(reason))] : []),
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
    ['code', 'task by hand', 'tasks by hand'],
  ]
  const counts = groupBy(actions, ({ kind }) => kind)
  return listOf(
    nouns.flatMap(([kind, one, many]) => (counts.has(kind) ? plural(counts.get(kind)?.length ?? 0, one, many) : [])),
  )
}

/** What must not hide in a folded table. */
function cautions(scope: Scope, steps: Step[]): Block[] {
  const all = steps.flatMap((step) => {
    const texts = [
      ...(scope.progressOf(step)?.warnings ?? []).map((text) => ['No longer safe:', text]),
      ...step.actions
        .filter((action) => action.kind === 'module' && action.destroys)
        .map(({ text }) => ['Can destroy:', text]),
      ...(step.group
        ? [
            [
              `Together, as ${step.group}:`,
              'These read each other. Switch all their binaries before any of them applies.',
            ],
          ]
        : []),
      ...unique(step.gaps.map(({ message }) => message)).map((text) => ['Unverified:', text]),
    ]
    return texts.map(([label = '', text = '']) => ({ label, text, name: scope.nameOf(step.stack) }))
  })
  const isGap = (label: string | undefined): number => Number(label === 'Unverified:')
  const groups = [...groupBy(all, ({ label, text }) => label + text).values()].sort(
    ([a], [b]) => isGap(a?.label) - isGap(b?.label),
  )
  if (groups.length === 0) return []
  return [
    paragraph('Take care with these:'),
    ...abridged(groups, CAUTION_LIMITS, (some) =>
      list(
        some.map((same) =>
          item(
            strong(same[0]?.label ?? ''),
            ' ',
            names(
              same.map(({ name }) => name),
              MAX_NAMES,
            ),
            '. ',
            prose(same[0]?.text ?? ''),
          ),
        ),
      ),
    ),
  ]
}

function stepTable(scope: Scope, steps: Step[]): Block[] {
  const waits = ({ waitsFor }: Step): Inline =>
    waitsFor.length > 0
      ? inline(
          ' Waits for ',
          names(
            waitsFor.map(({ stack }) => scope.nameOf(stack)),
            MAX_NAMES,
          ),
          '.',
        )
      : []
  return table(
    ['Stack', 'Move', ...(scope.progress ? ['Status'] : []), 'Changes'],
    steps.map((step) => {
      const progress = scope.progressOf(step)
      const changes = step.actions.map(({ text }) => text).join(' ') || 'None: only apply.'
      return [
        [code(scope.nameOf(step.stack))],
        [moveLabel(step)],
        ...(progress ? [[progressLabel(progress)]] : []),
        inline(prose(changes), waits(step)),
      ]
    }),
  )
}

/** With no-break spaces, so that a narrow column keeps it on one line. */
function moveLabel({ from, to }: Step): string {
  return `${from}\u00a0→\u00a0${to}`
}
