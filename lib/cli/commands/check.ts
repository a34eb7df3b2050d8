import { join } from 'node:path'
import { assessView } from '@/lib/readiness/assess'
import { defaultTarget } from '@/lib/readiness/default-target'
import { CONDITIONS, HAZARDS, occurrencesOf } from '@/lib/readiness/gate'
import { describeGate } from '@/lib/reports/gate-text'
import { renderReport } from '@/lib/reports/render'
import { configToScan, userCacheDirectory } from '../inputs'
import type { ReportOptions, SourceOptions } from '../options'
import { EXIT, hasColour, printResult } from '../output'
import { conditionsOf, questionOf, targetOf } from '../question'
import { viewFleet } from '../view-fleet'

export interface CheckOptions extends SourceOptions, ReportOptions {
  failOn?: string[]
}

export async function check(options: CheckOptions): Promise<void> {
  const { format, output, sample } = options
  const conditions = conditionsOf(options.failOn, CONDITIONS)
  const question = questionOf(options)
  const config = await configToScan(options, join(userCacheDirectory(), 'sample'))
  const isOnlyHazards = conditions.length > 0 && conditions.every((one) => HAZARDS.some((hazard) => hazard === one))
  const target = isOnlyHazards ? question.target : targetOf(question, config.policy)

  const view = await viewFleet(config)
  const isOnlyGate = !target && format === 'text'
  const assessment = isOnlyGate ? null : assessView(view, target ?? defaultTarget(view))
  const colour = !output && hasColour(process.stdout)
  const report = assessment && (await renderReport(format, { ...question, assessment, sample, colour })).body
  if (conditions.length === 0) return printResult(report ?? '', output)

  const occurrences = occurrencesOf(conditions, view, assessment)
  if (format === 'text') {
    printResult([report, describeGate(view, occurrences, conditions, colour)].filter(Boolean).join('\n'), output)
  } else {
    printResult(report ?? '', output)
    process.stderr.write(describeGate(view, occurrences, conditions, hasColour(process.stderr)))
  }
  if (occurrences.length > 0) process.exitCode = EXIT.conditionMet
}
