import { listOf } from '@/lib/common/text'
import { aside, heading, item, leftOut, list, prose, strong, titled } from './document/build'
import type { Block } from './document/model'
import { printTerminal } from './document/terminal'
import type { Scope } from './scope'
import { obstacles, wrongToday } from './sections/findings'
import { opening } from './sections/opening'
import { unplanned } from './sections/plan'
import { scanProblems } from './sections/scan-problems'
import { stackTable } from './sections/stack-list'
import { summary } from './sections/summary'
import { cautions, describeDone, describeUpgrades, waveBlocks } from './sections/wave'
import { stackReport } from './stack-report'

const MAX_STACKS = 40
const MAX_WAVES = 12

/** A summary for a terminal or a CI log. */
export function textReport(scope: Scope, colour: boolean): string {
  return printTerminal(scope.onlyStack ? stackReport(scope, scope.onlyStack, []) : fleetSummary(scope), colour)
}

function fleetSummary(scope: Scope): Block[] {
  // A filter is a question about its stacks, so it always gets their list.
  const listsStacks = scope.isFiltered || scope.stacks.length <= MAX_STACKS
  return [
    ...opening(scope),
    ...summary(scope),
    ...wrongToday(scope),
    ...obstacles(scope),
    ...titled(heading(2, 'Plan'), [...waves(scope), ...unplanned(scope)]),
    ...scanProblems(scope.problemsToList),
    ...titled(heading(2, 'Stacks'), listsStacks ? stackTable(scope, Infinity) : []),
    aside(
      prose(
        '`--format md` gives the runbook, `--stack NAME` one stack’s findings and commands, and `--filter verdict=blocked` a list.',
      ),
    ),
  ]
}

function waves(scope: Scope): Block[] {
  const all = scope.waves.filter(({ steps }) => steps.length > 0)
  if (scope.filter.wave?.length) return all.flatMap((wave) => waveBlocks(scope, wave, true))
  const items = all.slice(0, MAX_WAVES).map((wave) => {
    const { number, steps } = wave
    const partners = listOf(scope.requestsOf(wave).map(({ partner }) => partner))
    return item(
      strong(`Wave ${number}`),
      ` upgrades ${describeUpgrades(steps)}.`,
      scope.progress && ` ${describeDone(scope, steps)}.`,
      partners && ` It waits for ${partners}.`,
    )
  })
  return [
    ...list(items),
    ...leftOut(all.length, MAX_WAVES, '`--wave N` shows any one'),
    ...cautions(
      scope,
      all.flatMap(({ steps }) => steps),
    ),
  ]
}
