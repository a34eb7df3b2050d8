import { join } from 'node:path'
import { docsIn } from '@/lib/common/docs'
import { UserError } from '@/lib/common/errors'
import { docsDirectory } from '@/lib/common/package-root'
import type { Config } from '@/lib/config/config'
import {
  Acceptances,
  type Condition,
  CONDITIONS,
  type GateResult,
  HAZARDS,
  isHazardCondition,
  judgeGate,
  outcomeOf,
} from '@/lib/gate'
import type { ReportFormat } from '@/lib/reports/formats'
import { gateAnnotations } from '@/lib/reports/gate/annotations'
import { gateComment } from '@/lib/reports/gate/comment'
import { describeGate } from '@/lib/reports/gate/text'
import { renderReport } from '@/lib/reports/render'
import { readDashboard } from '@/lib/scan/read-dashboard'
import { ReadingCache } from '@/lib/scan/reading-cache'
import { assessView, defaultTarget } from '@/lib/upgrades'
import { checkoutsOf, openBase } from '../base'
import { splitStateSources } from '../dashboard-source'
import { configToScan, ownConfig, userCacheDirectory } from '../inputs'
import type { ReportOptions, SourceOptions } from '../options'
import { exitCodeOfGate, hasColour, printResult } from '../output'
import { conditionsOf, questionOf, targetOf } from '../question'
import { viewChange } from '../view-fleet'

export interface CheckOptions extends SourceOptions, Omit<ReportOptions, 'format'> {
  format: ReportFormat | 'github'
  failOn?: string[]
  allowIncomplete?: boolean
  base?: string
  accept?: string[]
  comment?: string
  cache: boolean
}

export async function check(options: CheckOptions): Promise<void> {
  const { format, output, sample, allowIncomplete } = options
  const conditions = conditionsOfGate(options)
  const acceptances = new Acceptances(options.accept)
  const question = questionOf(options)
  const { dashboard, buckets } = splitStateSources(options.state)
  const sources = { ...options, state: buckets }
  // The buckets of tfleet.yaml are the dashboard's to read.
  const config = dashboard
    ? { ...ownConfig(sources), states: [] }
    : await configToScan(sources, join(userCacheDirectory(), 'sample'))
  const isOnlyHazards = conditions.length > 0 && conditions.every(isHazardCondition)
  const target = isOnlyHazards ? question.target : targetOf(question, config.policy)
  const base = options.base === undefined ? null : await openBase(options.base, config, sources)

  const summaries = dashboard && (await readDashboard(dashboard, config.policy, new Date()))
  const cache = options.cache ? new ReadingCache(userCacheDirectory()) : null
  const isOnlyGate = format === 'github' || ((format === 'text' || format === 'md') && (!target || !!base))
  const { view, change } = await viewChange(config, target, {
    base,
    dashboard: summaries,
    cache,
    givesAdvice: !isOnlyGate,
  })
  const assessment = isOnlyGate && isOnlyHazards ? null : assessView(view, target ?? defaultTarget(view))
  const colour = !output && hasColour(process.stdout)
  const request = assessment && { ...question, assessment, sample, colour, docs: docsIn(docsDirectory()) }
  const report = request && !isOnlyGate ? (await renderReport(format, request)).body : null
  if (conditions.length === 0) return printResult(report ?? '', output)

  const result = judgeGate(conditions, view, assessment, { change, acceptances })
  if (report === null) printResult(gateIn(format, result, config, { allowIncomplete, colour }), output)
  else if (format === 'text') printResult(`${describeGate(result, { allowIncomplete, colour })}\n${report}`, output)
  else {
    printResult(report, output)
    process.stderr.write(describeGate(result, { allowIncomplete, colour: hasColour(process.stderr) }))
  }
  if (options.comment) printResult(gateComment(result, { allowIncomplete }), options.comment)
  process.exitCode = exitCodeOfGate(outcomeOf(result), allowIncomplete)
}

function conditionsOfGate({ failOn, base, accept, comment, format }: CheckOptions): readonly Condition[] {
  const conditions = failOn || base === undefined ? conditionsOf(failOn, CONDITIONS) : HAZARDS
  if (conditions.includes('orphan') && base === undefined)
    throw new UserError('--fail-on orphan needs --base, to know which states had code before the change.')
  const ofGate = [format === 'github' && '--format github', accept && '--accept', comment && '--comment'].find(Boolean)
  if (ofGate && conditions.length === 0) throw new UserError(`${ofGate} is for a gate. Add --base or --fail-on.`)
  return conditions
}

function gateIn(
  format: CheckOptions['format'],
  result: GateResult,
  config: Config,
  options: { allowIncomplete?: boolean; colour: boolean },
): string {
  if (format === 'md') return gateComment(result, options)
  if (format !== 'github') return describeGate(result, options)
  const prefixes = new Map(checkoutsOf(config).map(({ source, prefix }) => [source.name, prefix]))
  return gateAnnotations(result, { ...options, prefixes })
}
