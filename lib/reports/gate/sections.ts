import { groupBy, required, unique } from '@/lib/common/collections'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import { describeEvidence } from '@/lib/fleet/evidence'
import {
  type Condition,
  type GateResult,
  type HazardCondition,
  isHazardCondition,
  type Occurrence,
  outcomeOf,
  type Remark,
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
  listing,
  names,
  paragraph,
  prose,
  strong,
  titled,
} from '../document/build'
import type { Block, Inline, ListItem } from '../document/model'
import { waiverBlocks } from '../sections/waiver'

/** How much is printed. */
export interface Extent {
  /** The most entries of a list of failures, addresses or readers. */
  entries: number
  headingLevel: 2 | 3
  /** Where what is left out can be had. */
  rest: string
}

const MAX_CAUSES = 25
const MAX_NAMES = 8
const IN_JSON = '`--target` with `--format json` gives every finding'

const HAZARD_MEANINGS: Record<HazardCondition, string> = {
  'broken-read': 'A stack cannot read what it depends on, today or after the producer’s next apply.',
  destroy: 'The code would destroy objects that are in the state.',
  'at-risk': 'The pinned version can run `moved` blocks in the wrong order, and so destroy objects.',
  'cannot-run': 'The stack’s own binary, providers or modules would refuse its code.',
  orphan: 'A state that holds objects loses its code.',
}
const MEANINGS: Record<Condition, string> = { ...VERDICT_MEANINGS, ...HAZARD_MEANINGS }

/** What failed, then what could not be judged, and then all that fails nothing. */
export function findingSections(result: GateResult, extent: Extent): Block[] {
  const title = (text: string): Block => heading(extent.headingLevel, text)
  const { occurrences, gaps, warnings, unusedAcceptances } = result
  const unused = unusedAcceptances.map((text) => item(code(`--accept ${text}`), ' covers nothing that would be lost.'))
  return [
    ...[...occurrences].flatMap(([condition, found]) => conditionBlocks(condition, found, extent)),
    ...titled(
      title(`Could not judge: ${listOf([...gaps.keys()], Infinity)}`),
      causeList([...gaps.values()].flat(), extent),
    ),
    ...titled(title('Warnings'), [...causeList(warnings, extent), ...limitedList(unused, extent)]),
    ...titled(title('Accepted losses'), acceptedList(result, extent)),
  ]
}

export function outcomeLine(result: GateResult, allowIncomplete: boolean): Inline {
  const { occurrences, gaps, stackCount, reach } = result
  const touched = reach?.stacks.filter(({ how }) => how !== 'reads').length ?? 0
  const stacksIn = (remarks: { stack: string | null }[][]): number =>
    new Set(remarks.flat().flatMap(({ stack }) => stack ?? [])).size
  const among = (count: number): string =>
    reach ? plural(count, 'stack') : `${formatNumber(count)} of ${plural(stackCount, 'stack')}`
  const outcome = outcomeOf(result)
  if (outcome === 'passed') {
    if (!reach) return inline(strong('Passed:'), ` ${plural(stackCount, 'stack')} checked.`)
    const extent = touched > 0 ? plural(touched, 'stack') : 'no stack'
    return inline(strong('Passed:'), ' the change against ', code(reach.ref), ` touches ${extent}.`)
  }
  if (outcome === 'failed')
    return inline(
      strong('Failed:'),
      ` ${listOf([...occurrences.keys()], Infinity)}, in ${among(stacksIn([...occurrences.values()]))}.`,
    )
  const unjudged = stacksIn([...gaps.values()])
  const extent = `${listOf([...gaps.keys()], Infinity)}${unjudged > 0 ? `, in ${among(unjudged)}` : ''}`
  return allowIncomplete
    ? inline(strong('Passed on incomplete evidence.'), ` Not judged: ${extent}.`)
    : inline(
        strong('Not judged:'),
        prose(
          ` ${extent}. Supply the evidence, waive a known gap in tfleet.yaml, or accept them all with \`--allow-incomplete\`.`,
        ),
      )
}

export function conditionsNotFound({ conditions, occurrences, gaps }: GateResult): Block[] {
  const passed = conditions.filter((condition) => !occurrences.has(condition) && !gaps.has(condition))
  return passed.length > 0 ? [paragraph(`Not found: ${listOf(passed, Infinity)}.`)] : []
}

export function notCheckedList({ notChecked }: GateResult, extent: Extent): Block[] {
  const items = [...groupBy(notChecked, ({ reason, addresses }) => `${reason} ${addresses.join()}`).values()].map(
    (same) => {
      const { reason, addresses } = required(same[0])
      const listed = addresses.length > 0 && inline(': ', names(addresses, extent.entries))
      return item(stacksOf(same), ': ', prose(reason), listed, '.')
    },
  )
  return limitedList(items, extent)
}

function stacksOf(remarks: readonly { stack: string | null }[], limit = MAX_NAMES): Inline {
  return names(unique(remarks.flatMap(({ stack }) => stack ?? [])), limit)
}

export function limitedList(items: ListItem[], { entries, rest }: Extent): Block[] {
  return [...list(items.slice(0, entries)), ...leftOut(items.length, entries, rest)]
}

function conditionBlocks(condition: Condition, found: Occurrence[], given: Extent): Block[] {
  // A verdict can be that of most of a fleet.
  const isHazard = isHazardCondition(condition)
  const extent = isHazard ? given : { ...given, entries: Math.min(given.entries, MAX_CAUSES), rest: IN_JSON }
  const causes = groupBy(found, ({ message, details, acceptance }) => JSON.stringify([message, details, acceptance]))
  const items = [...causes.values()].map((same): ListItem => {
    const first = required(same[0])
    const stacks = stacksOf(same, isHazard ? extent.entries : MAX_NAMES)
    return { text: inline(stacks, ': ', sentencesOf(first, isHazard)), blocks: detailBlocks(first, extent) }
  })
  return [
    heading(extent.headingLevel, `${condition}: ${plural(new Set(found.map(({ stack }) => stack)).size, 'stack')}`),
    aside(prose(MEANINGS[condition])),
    ...limitedList(items, extent),
  ]
}

function sentencesOf(
  { message, remedy, place, rule }: Omit<Remark, 'stack'> & { rule?: string | null },
  showsPlace: boolean,
): Inline {
  const notes = [showsPlace && place && [code(describeEvidence(place))], rule && ['rule ', code(rule)]].filter(
    (note) => !!note,
  )
  return inline(
    prose(`${message} ${remedy}`.trim()),
    notes.length > 0 && [' (', ...notes.flatMap((note, index) => (index > 0 ? [', ', ...note] : note)), ')'],
  )
}

function detailBlocks({ details, moves = [], acceptance }: Occurrence, extent: Extent): Block[] {
  const { flags = [], removedBlocks = [], waiver = null } = acceptance ?? {}
  const hcl = (blocks: string[]): Block[] =>
    listing(
      'hcl',
      blocks.slice(0, extent.entries).flatMap((block) => block.split('\n')),
    )
  const byModule = [...groupBy(moves, ({ module }) => module)].slice(0, extent.entries)
  return [
    ...limitedList(
      details.map((text) => item(prose(text))),
      extent,
    ),
    ...byModule.flatMap(([module, own]) => [
      paragraph('If it is one, add to ', module ? code(module) : 'the root module', ':'),
      ...hcl(own.map(({ block }) => block)),
    ]),
    ...titled(paragraph('If the deletion is intended, say so in the root module:'), hcl(removedBlocks)),
    ...titled(
      paragraph('To accept the loss for one run, add to the command:'),
      listing('sh', flags.slice(0, extent.entries)),
    ),
    ...(details.length > extent.entries ? [] : waiverBlocks(waiver)),
  ]
}

/** Each cause once, with all the stacks that it touches. */
function causeList(remarks: readonly (Omit<Remark, 'stack'> & { stack: string | null })[], extent: Extent): Block[] {
  const items = [...groupBy(remarks, ({ message }) => message).values()].map((same) => {
    const stacks = stacksOf(same)
    return item(stacks.length > 0 && inline(stacks, ': '), sentencesOf(required(same[0]), false))
  })
  return limitedList(items, { ...extent, entries: Math.min(extent.entries, MAX_CAUSES), rest: IN_JSON })
}

function acceptedList({ accepted }: GateResult, extent: Extent): Block[] {
  const items = accepted.map(({ stack, by, addresses }) =>
    item(
      code(stack),
      ', by ',
      by === 'removed' ? ['a ', code(by), ' block'] : code(by),
      ': ',
      names(addresses, extent.entries),
      '.',
    ),
  )
  return limitedList(items, extent)
}
