import type { FleetView } from '@/lib/analysis'
import { groupBy, required, unique } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import {
  type Condition,
  type GateGap,
  type GateResult,
  type HazardCondition,
  type NotChecked,
  type Occurrence,
  outcomeOf,
} from '@/lib/gate'
import { VERDICT_MEANINGS } from '@/lib/upgrades/verdicts'
import {
  aside,
  code,
  heading,
  inline,
  item,
  leftOut,
  list,
  names,
  paragraph,
  prose,
  strong,
  titled,
} from './document/build'
import type { Block, ListItem } from './document/model'
import { printTerminal } from './document/terminal'
import { waiverBlocks } from './sections/waiver'

const MAX_CAUSES = 25
const MAX_NAMES = 8

const HAZARD_MEANINGS: Record<HazardCondition, string> = {
  'broken-read': 'A stack cannot read a state that it depends on, today or after that state’s next apply.',
  destroy: 'The code as it stands would destroy objects that are in the state.',
  'at-risk': 'The pinned version can run `moved` blocks in the wrong order, and so destroy objects.',
}
const MEANINGS: Record<Condition, string> = { ...VERDICT_MEANINGS, ...HAZARD_MEANINGS }

/** The outcome of `check --fail-on`, for a terminal or a CI log. It needs no target. */
export function describeGate(
  view: FleetView,
  result: GateResult,
  { allowIncomplete = false, colour = false } = {},
): string {
  const { conditions, occurrences, gaps } = result
  const byCondition = groupBy(occurrences, ({ condition }) => condition)
  const passed = conditions.filter((condition) => !byCondition.has(condition) && !gaps.has(condition))
  return printTerminal(
    [
      ...[...byCondition].flatMap(([condition, found]) => conditionBlocks(view, condition, found)),
      ...gapBlocks(view, gaps),
      ...notCheckedBlocks(view, result.notChecked),
      ...(passed.length > 0 ? [paragraph(`Not found: ${listOf(passed, Infinity)}.`)] : []),
      outcomeLine(view, result, allowIncomplete),
    ],
    colour,
  )
}

function outcomeLine({ stackFacts }: FleetView, result: GateResult, allowIncomplete: boolean): Block {
  const { occurrences, gaps } = result
  const total = plural(stackFacts.length, 'stack')
  const outcome = outcomeOf(result)
  if (outcome === 'passed') return paragraph(strong('Passed:'), ` ${total} checked.`)
  if (outcome === 'failed') {
    const conditions = listOf(unique(occurrences.map(({ condition }) => condition)), Infinity)
    return paragraph(
      strong('Failed:'),
      ` ${conditions}, in ${new Set(occurrences.map(({ stack }) => stack)).size} of ${total}.`,
    )
  }
  const unjudged = new Set([...gaps.values()].flat().flatMap(({ stack }) => stack ?? [])).size
  const extent = `${listOf([...gaps.keys()], Infinity)}${unjudged > 0 ? `, in ${unjudged} of ${total}` : ''}`
  return allowIncomplete
    ? paragraph(strong('Passed on incomplete evidence.'), ` Not judged: ${extent}.`)
    : paragraph(
        strong('Not judged:'),
        prose(
          ` ${extent}. Supply the evidence, waive a known gap in tfleet.yaml, or accept them all with \`--allow-incomplete\`.`,
        ),
      )
}

function conditionBlocks(view: FleetView, condition: Condition, found: Occurrence[]): Block[] {
  const causes = [...groupBy(found, ({ message, waiver }) => `${message} ${waiver}`).values()]
  const stacksOf = (some: Occurrence[]): string[] => [...new Set(some.map(({ stack }) => view.nameOf(stack)))]
  return [
    heading(2, `${condition}: ${plural(stacksOf(found).length, 'stack')}`),
    aside(prose(MEANINGS[condition])),
    ...list(
      causes.slice(0, MAX_CAUSES).map((same) => ({
        text: inline(names(stacksOf(same), MAX_NAMES), ': ', prose(required(same[0]).message)),
        blocks: waiverBlocks(same[0]?.waiver ?? null),
      })),
    ),
    ...leftOut(causes.length, MAX_CAUSES, '`--target` with `--format json` gives every finding'),
  ]
}

/** Each cause once, with all the stacks that it touches. */
function gapBlocks(view: FleetView, gaps: GateResult['gaps']): Block[] {
  const causes = [...groupBy([...gaps.values()].flat(), ({ message }) => message).values()]
  const itemOf = (same: GateGap[]): ListItem => {
    const { rule, message, remedy } = required(same[0])
    const stacks = unique(same.flatMap(({ stack }) => (stack === null ? [] : view.nameOf(stack))))
    return item(
      stacks.length > 0 && inline(names(stacks, MAX_NAMES), ': '),
      prose(`${message} ${remedy}`.trim()),
      rule !== null && [' (rule ', code(rule), ')'],
    )
  }
  return titled(heading(2, `Could not judge: ${listOf([...gaps.keys()], Infinity)}`), [
    ...list(causes.slice(0, MAX_CAUSES).map(itemOf)),
    ...leftOut(causes.length, MAX_CAUSES, '`--target` with `--format json` gives every finding'),
  ])
}

function notCheckedBlocks(view: FleetView, notChecked: readonly NotChecked[]): Block[] {
  const items = notChecked.map(({ stack, reason, addresses }) =>
    item(code(view.nameOf(stack)), ': ', prose(reason), ': ', names(addresses), '.'),
  )
  return titled(heading(2, 'Not checked: only a real plan shows what becomes of these objects'), list(items))
}
