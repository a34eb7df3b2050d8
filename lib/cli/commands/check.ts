import { join } from 'node:path'
import { docsIn } from '@/lib/common/docs'
import { docsDirectory } from '@/lib/common/package-root'
import { CONDITIONS, isHazardCondition, judgeGate, outcomeOf } from '@/lib/gate'
import { describeGate } from '@/lib/reports/gate-text'
import { renderReport } from '@/lib/reports/render'
import { assessView, defaultTarget } from '@/lib/upgrades'
import { configToScan, userCacheDirectory } from '../inputs'
import type { ReportOptions, SourceOptions } from '../options'
import { exitCodeOfGate, hasColour, printResult } from '../output'
import { conditionsOf, questionOf, targetOf } from '../question'
import { viewFleet } from '../view-fleet'

export interface CheckOptions extends SourceOptions, ReportOptions {
  failOn?: string[]
  allowIncomplete?: boolean
}

export async function check(options: CheckOptions): Promise<void> {
  const { format, output, sample, allowIncomplete } = options
  const conditions = conditionsOf(options.failOn, CONDITIONS)
  const question = questionOf(options)
  const config = await configToScan(options, join(userCacheDirectory(), 'sample'))
  const isOnlyHazards = conditions.length > 0 && conditions.every(isHazardCondition)
  const target = isOnlyHazards ? question.target : targetOf(question, config.policy)

  const view = await viewFleet(config, target)
  const isOnlyGate = !target && format === 'text'
  const assessment = isOnlyGate ? null : assessView(view, target ?? defaultTarget(view))
  const docs = docsIn(docsDirectory())
  const colour = !output && hasColour(process.stdout)
  const report = assessment && (await renderReport(format, { ...question, assessment, sample, colour, docs })).body
  if (conditions.length === 0) return printResult(report ?? '', output)

  const result = judgeGate(conditions, view, assessment)
  if (format === 'text') {
    printResult([report, describeGate(view, result, { allowIncomplete, colour })].filter(Boolean).join('\n'), output)
  } else {
    printResult(report ?? '', output)
    process.stderr.write(describeGate(view, result, { allowIncomplete, colour: hasColour(process.stderr) }))
  }
  process.exitCode = exitCodeOfGate(outcomeOf(result), allowIncomplete)
}
