import { groupBy } from '@/lib/common/collections'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import type { RootReplay } from '@/lib/moves/compare-roots'
import type { InstanceResult, Outcome } from '@/lib/moves/types'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { KNOWN_RELEASES } from '@/lib/terraform/compatibility/releases'
import { formatRelease, isAtLeast, type Release } from '@/lib/terraform/version'
import { aside, code, heading, item, list, listing, paragraph, prose, strong, titled } from './document/build'
import { printJson } from './document/json'
import type { Block, ListItem } from './document/model'
import { printTerminal } from './document/terminal'

type Result = Pick<RootReplay, 'replay' | 'suggestions' | 'notes'>

/** The gravest first. Kept instances are only counted. */
const HEADINGS: [Outcome, string][] = [
  ['destroyed', 'Destroyed'],
  ['replaced', 'Replaced'],
  ['unknown', 'Not known'],
  ['forgotten', 'Forgotten: dropped from the state, and left running'],
  ['moved', 'Moved'],
]

export function movesJson({ replay, suggestions, notes }: Result): string {
  const moves = replay.ok
    ? {
        ok: true,
        instances: replay.instances.map(({ address, finalAddress, outcome }) => ({ address, finalAddress, outcome })),
        atRisk: replay.atRisk,
        suggestions,
        notes,
      }
    : { ok: false, errors: replay.errors.map(({ summary, detail }) => `${summary}: ${detail}`), notes }
  return printJson(moves, 2)
}

export function movesText({ replay, suggestions, notes }: Result, using: Release, colour = false): string {
  const release = formatRelease(using)
  const remarks = titled(heading(2, 'Notes'), list(notes.map((note) => item(prose(note)))))
  if (!replay.ok) {
    const errors = replay.errors.map(({ summary, detail }) => item(strong(summary), ': ', prose(detail)))
    return printTerminal(
      [paragraph(strong(`${release} would refuse this configuration.`)), ...list(errors), ...remarks],
      colour,
    )
  }
  const byOutcome = groupBy(replay.instances, ({ outcome }) => outcome)
  const counts = [...HEADINGS.map(([outcome]) => outcome), 'kept' as const].flatMap((outcome) => {
    const count = byOutcome.get(outcome)?.length
    return count ? `${formatNumber(count)} ${outcome}` : []
  })
  const risk = replay.atRisk.length > 0 ? ` ${plural(replay.atRisk.length, 'is', 'are')} at risk.` : ''
  const total = plural(replay.instances.length, 'managed instance')
  return printTerminal(
    [
      paragraph(strong(`With ${release}, of ${total}: ${listOf(counts, Infinity) || 'nothing changes'}.${risk}`)),
      ...titled(
        heading(2, `At risk: ${release} can run the moved blocks in the wrong order, and so destroy these`),
        list(replay.atRisk.map((address) => item(code(address)))),
      ),
      ...HEADINGS.flatMap(([outcome, title]) =>
        titled(heading(2, title), list((byOutcome.get(outcome) ?? []).map(instanceItem))),
      ),
      ...titled(heading(2, 'Suggested moved blocks'), suggestionBlocks(suggestions)),
      ...titled(
        heading(2, 'How to avoid this'),
        list(waysOut(replay.atRisk.length > 0, byOutcome.has('destroyed'), using)),
      ),
      ...remarks,
      aside(
        'Only moved and removed blocks, count and for_each are judged. Replacements caused by changed arguments cannot be seen, so read the plan before you apply.',
      ),
    ],
    colour,
  )
}

function instanceItem({ address, finalAddress, reason }: InstanceResult): ListItem {
  return item(
    code(address),
    finalAddress !== address && [' → ', code(finalAddress)],
    reason && [': ', ...prose(reason)],
  )
}

function suggestionBlocks(suggestions: Result['suggestions']): Block[] {
  return [...groupBy(suggestions, ({ module }) => module)].flatMap(([module, inModule]) => [
    paragraph('If these are renames, add to ', module ? code(module) : 'the root module', ':'),
    ...inModule.flatMap(({ block }) => listing('hcl', block.split('\n'))),
  ])
}

function waysOut(isAtRisk: boolean, destroys: boolean, using: Release): ListItem[] {
  const fixed = KNOWN_RELEASES[using.tool].find(
    (later) => isAtLeast(later.version, using.version) && !holds('misordersMoves', later),
  )
  const ways = [
    isAtRisk &&
      `Upgrade first, and plan this code with ${fixed?.version} or later in place of ${formatRelease(using)}.`,
    isAtRisk && 'Or apply the revisions in between one at a time, so that each plan has a single move to make.',
    destroys &&
      'To keep an object at a new address, add a `moved` block (1.1 and later), or run `terraform state mv` first.',
    destroys &&
      'To stop managing an object and leave it running, add a `removed` block with `destroy = false` (1.7 and later), or run `terraform state rm` first.',
  ]
  return ways.flatMap((way) => (way ? item(prose(way)) : []))
}
