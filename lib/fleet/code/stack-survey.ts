import { uniqueBy } from '@/lib/common/collections'
import { ModuleInstance, nodeFor, type RunContext } from '@/lib/terraform/module/instance'
import type { Inputs } from '@/lib/terraform/module/scope'
import { needsSurvey, surveyModule } from '@/lib/terraform/module/survey'
import type { ModuleLink, ModuleNode } from '@/lib/terraform/module/tree'
import type { ForecastRef, StackCode } from '../model'
import type { RepoContext } from './repo-context'

export type StackSurvey = Pick<StackCode, 'reads' | 'expansions' | 'forecasts'>

export const NOTHING_SURVEYED: StackSurvey = { reads: [], expansions: {}, forecasts: [] }

interface Subject {
  root: ModuleNode
  inputs: Inputs
  run: RunContext
  /** A Terragrunt source in another repo. The root's calls are then that repo's business, not the stack's. */
  remoteSource: ModuleLink | null
}

export function surveyStack(
  { root, inputs, run, remoteSource }: Subject,
  { modules, tracer }: RepoContext,
): StackSurvey {
  const forecasts: ForecastRef[] = []
  const addForecast = (link: ModuleLink | undefined, call: string, address: string, given: Inputs): void => {
    const forecast =
      link && modules.forecaster.forecast(link, given, { tool: run.tool, workspace: run.workspace }, tracer)
    if (forecast) forecasts.push({ call, address, forecast })
  }
  if (remoteSource) addForecast(remoteSource, '', '', inputs)
  if (!needsSurvey(root) && (remoteSource || root.calls.size === 0)) return { ...NOTHING_SURVEYED, forecasts }

  const { reads, expansions, remoteInstances } = surveyModule(new ModuleInstance(root, inputs, run))
  for (const { call, address, inputs: given } of remoteSource ? [] : remoteInstances) {
    addForecast(linkAt(nodeFor(run.tool, root), call), call, address, given)
  }
  return { reads: uniqueBy(reads, (read) => JSON.stringify(read)), expansions, forecasts }
}

function linkAt(root: ModuleNode, call: string): ModuleLink | undefined {
  const [first = '', ...rest] = call.split('.').filter((_, index) => index % 2 === 1)
  return rest.reduce((link, name) => link?.node?.calls.get(name), root.calls.get(first))
}
