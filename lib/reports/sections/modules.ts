import { groupBy } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { type Backport, backportCommands, EXACT_PIN_ADVICE, exactPins } from '@/lib/modules'
import { type AdoptionCost, countAdvice, describeAdvice, type TagRow, tagTable } from '@/lib/upgrades'
import {
  abridged,
  code,
  details,
  heading,
  inline,
  leftOut,
  listing,
  names,
  paragraph,
  prose,
  strong,
  table,
  titled,
} from '../document/build'
import type { Block, Inline } from '../document/model'
import type { Scope } from '../scope'

const TAG_LIMITS = { shown: 8, folded: 200, rest: 'the dashboard’s Modules page has them all' }
const MAX_PINS = 3
const MAX_BACKPORTS = 100

export function moduleTags(scope: Scope): Block[] {
  const inScope = ({ stacks }: { stacks: string[] }): boolean => stacks.some((id) => scope.includes(id))
  const rows = tagTable(scope.assessment).filter(inScope)
  const pins = exactPins(scope.assessment.view).filter(inScope).slice(0, MAX_PINS)
  const demands = pins.map(
    ({ repo, version, refs, stacks }) =>
      `\`${repo}\` requires exactly ${version} at ${plural(refs.length, 'tag')}, used by ${plural(stacks.length, 'stack')}.`,
  )
  return titled(heading(2, 'Backport or adopt?'), [
    ...[...groupBy(rows, ({ repo }) => repo)].flatMap(([repo, ofRepo]) => repoBlocks(scope, repo, ofRepo)),
    ...(pins.length > 0
      ? [paragraph(strong('Pin versions in the live repo.'), ' ', prose([...demands, EXACT_PIN_ADVICE].join(' ')))]
      : []),
  ])
}

function repoBlocks({ assessment, target, isFiltered }: Scope, repo: string, rows: TagRow[]): Block[] {
  const stacks = plural(new Set(rows.flatMap((row) => row.stacks)).size, 'stack')
  return [
    paragraph(
      code(repo),
      `: ${plural(rows.length, 'ref in use keeps', 'refs in use keep')} ${stacks}${isFiltered ? ' of the whole fleet' : ''} from ${target}. `,
      strong(`Advice: ${countAdvice(rows)}.`),
    ),
    ...abridged(rows, TAG_LIMITS, (some) =>
      table(
        ['In use', 'Stacks', 'Adopting the nearest tag', 'Adopting the latest', 'Advice'],
        some.map((row) => [
          [code(row.ref ?? 'HEAD')],
          row.stacks.length,
          costOf(row.nearest),
          costOf(row.latest),
          prose(describeAdvice(row, assessment.target)),
        ]),
      ),
    ),
  ]
}

function costOf({ tags, stacksBroken, stacksLosing, objectsLost, stacksUnsure, stacksLeft }: AdoptionCost): Inline {
  if (tags.length === 0) return ['no tag works']
  const costs = [
    stacksBroken > 0 && `breaks ${plural(stacksBroken, 'stack')}`,
    objectsLost > 0 && `can destroy ${plural(objectsLost, 'object')}`,
    objectsLost === 0 && stacksLosing > 0 && `has moved blocks that are rejected in ${plural(stacksLosing, 'stack')}`,
    stacksUnsure > 0 && `not fully known for ${plural(stacksUnsure, 'stack')}`,
    stacksLeft > 0 && `has no suitable tag for ${plural(stacksLeft, 'stack')}`,
  ].filter((cost) => cost !== false)
  return inline(names(tags, 2), `: ${costs.join(', ') || 'breaks nothing'}`)
}

/** The module releases that open the plan, each with its diff and its commands. */
export function backports({ pendingReleases }: Scope): Block[] {
  if (pendingReleases.length === 0) return []
  const byRepo = groupBy(pendingReleases.slice(0, MAX_BACKPORTS), ({ repo }) => repo)
  return [
    heading(3, `First: release ${plural(pendingReleases.length, 'backport')}`),
    paragraph(
      'Each is a tag in use with nothing changed but ',
      code('required_version'),
      '. Run the commands in a clone of the module repo.',
    ),
    ...[...byRepo].flatMap(([repo, ofRepo]) =>
      details(
        `Diffs and commands for ${plural(ofRepo.length, 'tag')} of ${repo}`,
        ofRepo.flatMap(backportBlocks),
        'left-out',
      ),
    ),
    ...leftOut(pendingReleases.length, MAX_BACKPORTS, 'a report on one wave or repo has its own'),
  ]
}

export function backportBlocks(backport: Backport): Block[] {
  const { from, tag, diff } = backport
  return [
    heading(4, code(from), ' → ', code(tag)),
    ...listing('diff', diff.split('\n')),
    ...listing('sh', backportCommands(backport)),
  ]
}
