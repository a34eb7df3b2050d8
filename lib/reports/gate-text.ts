import { groupBy } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import type { FleetView } from '@/lib/readiness/fleet-view'
import type { Condition, Hazard, Occurrence } from '@/lib/readiness/gate'
import { VERDICT_MEANINGS } from '@/lib/readiness/types'
import { aside, heading, item, leftOut, list, names, paragraph, prose, strong } from './document/build'
import type { Block } from './document/model'
import { printTerminal } from './document/terminal'

const MAX_CAUSES = 25
const MAX_NAMES = 8

const HAZARD_MEANINGS: Record<Hazard, string> = {
  'broken-read': 'A stack cannot read a state that it depends on, today or after that state’s next apply.',
  destroy: 'The code as it stands would destroy objects that are in the state.',
  'at-risk': 'The pinned version can run `moved` blocks in the wrong order, and so destroy objects.',
}
const MEANINGS: Record<Condition, string> = { ...VERDICT_MEANINGS, ...HAZARD_MEANINGS }

/** The outcome of `check --fail-on`, for a terminal or a CI log. It needs no target. */
export function describeGate(
  view: FleetView,
  occurrences: readonly Occurrence[],
  conditions: readonly Condition[],
  colour = false,
): string {
  const byCondition = groupBy(occurrences, ({ condition }) => condition)
  const passed = conditions.filter((condition) => !byCondition.has(condition))
  const checked = plural(view.profiles.length, 'stack')
  const failing = new Set(occurrences.map(({ stack }) => stack)).size
  const outcome =
    occurrences.length > 0
      ? paragraph(strong('Failed:'), ` ${listOf([...byCondition.keys()], Infinity)}, in ${failing} of ${checked}.`)
      : paragraph(strong('Passed:'), ` ${checked} checked.`)
  return printTerminal(
    [
      ...[...byCondition].flatMap(([condition, found]) => conditionBlocks(view, condition, found)),
      ...blindSpots(view),
      ...(passed.length > 0 ? [paragraph(`Not found: ${listOf(passed, Infinity)}.`)] : []),
      outcome,
    ],
    colour,
  )
}

function conditionBlocks(view: FleetView, condition: Condition, found: Occurrence[]): Block[] {
  const causes = [...groupBy(found, ({ message }) => message)]
  const stacksOf = (some: Occurrence[]): string[] => [...new Set(some.map(({ stack }) => view.nameOf(stack)))]
  return [
    heading(2, `${condition}: ${plural(stacksOf(found).length, 'stack')}`),
    aside(prose(MEANINGS[condition])),
    ...list(
      causes
        .slice(0, MAX_CAUSES)
        .map(([message, same]) => item(names(stacksOf(same), MAX_NAMES), ': ', prose(message))),
    ),
    ...leftOut(causes.length, MAX_CAUSES, '`--target` with `--format json` gives every finding'),
  ]
}

/** A pass says less where something could not be read, so it must not look like a clean one. */
function blindSpots({ fleet: { problems }, edges }: FleetView): Block[] {
  const unjudged = edges.filter(({ status }) => status === 'unknown').length
  const unread = problems.filter(({ kind }) => kind !== 'suggestion').length
  const parts = [
    unjudged > 0 && `${plural(unjudged, 'read')} could not be judged`,
    unread > 0 && `the scan had ${plural(unread, 'problem')}`,
  ].filter((part) => part !== false)
  return parts.length > 0
    ? [aside(prose(`The evidence is incomplete: ${listOf(parts)}. A report with \`--target\` gives the causes.`))]
    : []
}
