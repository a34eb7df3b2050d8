import { withAssessment } from '@/lib/dashboard/api'
import { memoize } from '@/lib/dashboard/memo'
import { graphOf } from '@/lib/graph/graph'
import { describeFilter, filterStacks, isFiltered, parseFilter, type StackFilter } from '@/lib/reports/filter'
import type { Assessment } from '@/lib/upgrades'
import type { GraphAnswer } from './answers'

export const dynamic = 'force-dynamic'

const answerText = memoize((assessment: Assessment, filter: StackFilter): string => {
  const ids = isFiltered(filter) ? filterStacks(assessment, filter).map(({ facts }) => facts.id) : undefined
  return JSON.stringify({
    ...graphOf(assessment, ids),
    filter: describeFilter(filter, assessment),
  } satisfies GraphAnswer)
})

export function GET(request: Request): Promise<Response> {
  return withAssessment(request, ({ assessment }) => {
    const text = answerText(assessment, parseFilter(new URL(request.url).searchParams, assessment.target.text))
    return new Response(text, { headers: { 'content-type': 'application/json' } })
  })
}
