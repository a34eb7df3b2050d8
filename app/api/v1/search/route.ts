import { withAssessment } from '@/lib/dashboard/api'
import { searchStacks } from '@/lib/dashboard/search'

export function GET(request: Request): Promise<Response> {
  const query = new URL(request.url).searchParams.get('q') ?? ''
  return withAssessment(request, ({ assessment }) => Response.json(searchStacks(assessment, query)))
}
