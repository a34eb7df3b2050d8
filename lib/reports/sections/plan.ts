import { groupBy } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import type { Effort } from '@/lib/planner'
import {
  abridged,
  alert,
  aside,
  code,
  details,
  heading,
  item,
  list,
  names,
  paragraph,
  prose,
  strong,
  table,
  titled,
} from '../document/build'
import type { Block, Inline } from '../document/model'
import type { Scope } from '../scope'
import { backports } from './modules'
import { procedureBlocks, rollbackBlocks } from './procedure'
import { waveBlocks } from './wave'

/** Past this, the stack list says which wave each is in, and a report on one wave has the rest. */
const MAX_LISTED_STEPS = 150
const MAX_WAVES = 40
const MAX_NAMES = 8
const UNPLANNED_LIMITS = { shown: 5, folded: 200, rest: '`--format csv` has every stack' }

export function planSection(scope: Scope): Block[] {
  const waves = scope.waves.filter(({ steps }) => steps.length > 0)
  const listsSteps = !!scope.filter.wave?.length || waves.flatMap(({ steps }) => steps).length <= MAX_LISTED_STEPS
  const limits = { shown: MAX_WAVES, folded: Infinity, rest: '' }
  const body = [
    ...introduction(scope, listsSteps),
    ...comparison(scope),
    ...backports(scope),
    ...abridged(waves, limits, (some) => some.flatMap((wave) => waveBlocks(scope, wave, listsSteps))),
    ...howToTakeAStep(scope),
  ]
  return titled(heading(2, 'Plan'), [...(waves.length > 0 ? body : []), ...unplanned(scope)])
}

function introduction(scope: Scope, listsSteps: boolean): Block[] {
  const { plan, progress, migration, target, isFiltered } = scope
  const source = migration ? '--plan FILE' : `--target ${target}`
  const newcomers = progress?.newStacks.filter((id) => scope.includes(id)).map((id) => scope.nameOf(id)) ?? []
  return [
    paragraph(
      `Finish each wave${isFiltered ? ', for the whole fleet,' : ''} before the next. Within one, any order is safe, and so is stopping halfway. `,
      code(`tfleet patch ${source} --wave N`),
      ' writes a wave’s edits as a diff',
      ...(listsSteps ? ['.'] : [', and ', code(`tfleet report ${source} --wave N`), ' lists each stack’s changes.']),
    ),
    ...(newcomers.length > 0
      ? [
          alert(
            strong('Not in any step, because they appeared after the plan was saved:'),
            ' ',
            names(newcomers, MAX_NAMES),
            '.',
          ),
        ]
      : []),
    ...plan.notes.map((note) => aside(prose(note))),
  ]
}

function comparison({ plan, isFiltered }: Scope): Block[] {
  if (isFiltered) return []
  const { allAtOnce, phased } = plan.comparison
  const row = (label: string, { applies, waves, movingTogether, largestGroup }: Effort): (Inline | number)[] => [
    [label],
    applies,
    waves,
    [movingTogether > 0 ? `${plural(movingTogether, 'stack')}, up to ${largestGroup} at once` : 'none'],
  ]
  return table(
    ['Approach', 'Applies', 'Waves', 'Must be upgraded together, or reads break'],
    [row('All at once', allAtOnce), row('Phased: this plan', phased)],
  )
}

/** The commands are those of a real step, as every stack's differ only in names. */
function howToTakeAStep(scope: Scope): Block[] {
  const { byId } = scope.assessment.view
  const steps = scope.waves.flatMap((wave) => wave.steps).filter((step) => scope.isOpen(step))
  const step = steps.find(({ stack }) => byId.get(stack)?.stack.code) ?? steps[0]
  const facts = step && byId.get(step.stack)
  if (!step || !facts) return []
  return [
    heading(3, 'How to carry out a step'),
    paragraph(
      'Get a clean plan before and after the changes, note the state’s S3 version id, and apply. ',
      code('tfleet report --stack NAME'),
      ' gives any stack’s own commands.',
    ),
    ...details(`The commands for ${facts.name}, in wave ${step.wave}`, [
      ...procedureBlocks(scope, facts.stack, step),
      ...rollbackBlocks(scope, facts.stack, step),
    ]),
  ]
}

export function unplanned(scope: Scope): Block[] {
  const causes = [...groupBy(scope.unplanned, ({ reason }) => reason)].sort(([, a], [, b]) => b.length - a.length)
  return titled(
    heading(3, `Not planned: ${plural(scope.unplanned.length, 'stack')}`),
    abridged(causes, UNPLANNED_LIMITS, (some) =>
      list(
        some.map(([reason, same]) =>
          item(
            names(
              same.map(({ stack }) => scope.nameOf(stack)),
              MAX_NAMES,
            ),
            ': ',
            prose(reason),
          ),
        ),
      ),
    ),
  )
}
