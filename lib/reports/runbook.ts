import { heading, titled } from './document/build'
import { printHtml } from './document/html'
import { printMarkdown } from './document/markdown'
import type { Block } from './document/model'
import { graphFigure } from './graph'
import type { Scope } from './scope'
import { obstacles, remarks, wrongToday } from './sections/findings'
import { moduleTags } from './sections/modules'
import { opening } from './sections/opening'
import { planSection } from './sections/plan'
import { blockingReaderTable } from './sections/readers'
import { reference } from './sections/reference'
import { scanProblems } from './sections/scan-problems'
import { stackList } from './sections/stack-list'
import { summary } from './sections/summary'
import { versionChart } from './sections/versions'
import { stackReport } from './stack-report'

export function markdownReport(scope: Scope): string {
  return printMarkdown(runbook(scope))
}

export function htmlReport(scope: Scope): string {
  return printHtml(runbook(scope))
}

function runbook(scope: Scope): Block[] {
  if (scope.onlyStack) return stackReport(scope, scope.onlyStack, graphFigure(scope))
  const plan = planSection(scope)
  // A report on one wave is for carrying it out, so its plan comes first.
  const isAboutWave = !!scope.filter.wave?.length
  return [
    ...opening(scope),
    ...summary(scope),
    ...wrongToday(scope),
    ...(isAboutWave ? plan : []),
    ...blockingReaderTable(scope),
    ...titled(heading(2, 'The fleet today'), [...versionChart(scope), ...graphFigure(scope)]),
    ...obstacles(scope),
    ...moduleTags(scope),
    ...(isAboutWave ? [] : plan),
    ...remarks(scope),
    ...scanProblems(scope.problemsToList),
    ...stackList(scope),
    ...reference(scope),
  ]
}
