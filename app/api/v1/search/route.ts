import { queryOf, withAssessment } from '@/lib/dashboard/api'
import { sharedRoute } from '@/lib/dashboard/shared-routes'
import { searchStacks } from '@/lib/dashboard/search'

export const GET = sharedRoute('GET /api/v1/search', (request: Request): Promise<Response> => {
  const params = queryOf(request)
  return withAssessment(params, ({ assessment }) => Response.json(searchStacks(assessment, params.get('q') ?? '')))
})
