import { queryOf, withAssessment } from '@/lib/dashboard/api'
import { searchStacks } from '@/lib/dashboard/search'

export function GET(request: Request): Promise<Response> {
  const params = queryOf(request)
  return withAssessment(params, ({ assessment }) => Response.json(searchStacks(assessment, params.get('q') ?? '')))
}
