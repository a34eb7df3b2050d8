import { failure, queryOf, withAssessment } from '@/lib/dashboard/api'
import { nextActionOf } from '@/lib/dashboard/next-action'
import { sharedRoute } from '@/lib/dashboard/shared-routes'
import { flowsAt } from '@/lib/graph/flows'
import { whatIf } from '@/lib/graph/what-if'
import type { StackAnswer } from '../../answers'

export const dynamic = 'force-dynamic'

export const GET = sharedRoute(
  'GET /api/v1/graph/stacks/[id]',
  async (request: Request, { params }: { params: Promise<{ id: string }> }): Promise<Response> => {
    const { id } = await params
    return withAssessment(queryOf(request), ({ assessment }) => {
      const stack = assessment.byId.get(id)
      if (!stack) return failure(404, 'The last scan found no stack with this id.')
      const { full, hazard } = nextActionOf(stack)
      return Response.json({
        nextAction: full,
        hazard: hazard?.message ?? null,
        whatIf: whatIf(stack),
        flows: flowsAt(assessment.view, id),
      } satisfies StackAnswer)
    })
  },
)
