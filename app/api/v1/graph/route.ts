import { queryOf, withAssessment } from '@/lib/dashboard/api'
import { memoize } from '@/lib/dashboard/memo'
import { sharedRoute } from '@/lib/dashboard/shared-routes'
import { graphOf } from '@/lib/graph/graph'
import {
  describeFilter,
  FILTER_NAMES,
  filterStacks,
  isFiltered,
  parseFilter,
  refuseUnknownNames,
  type StackFilter,
} from '@/lib/reports/filter'
import type { Assessment } from '@/lib/upgrades'
import type { GraphAnswer } from './answers'

export const dynamic = 'force-dynamic'

const answerText = memoize((assessment: Assessment, filter: StackFilter, scan: number): string => {
  const ids = isFiltered(filter) ? filterStacks(assessment, filter).map(({ facts }) => facts.id) : undefined
  return JSON.stringify({
    ...graphOf(assessment, ids),
    filter: describeFilter(filter, assessment),
    scan,
  } satisfies GraphAnswer)
})

export const GET = sharedRoute('GET /api/v1/graph', (request: Request): Promise<Response> => {
  const params = queryOf(request)
  return withAssessment(params, ({ assessment, snapshot }) => {
    refuseUnknownNames(params, [...FILTER_NAMES, 'target', 'scan'])
    const text = answerText(assessment, parseFilter(params, assessment.target.text), snapshot.scanId)
    return new Response(text, { headers: { 'content-type': 'application/json' } })
  })
})
