import { answering, attachment, failure, queryOf, withAssessment } from '@/lib/dashboard/api'
import { database, isSample } from '@/lib/dashboard/connection'
import { sharedRoute } from '@/lib/dashboard/shared-routes'
import { servedDocs } from '@/lib/dashboard/served-docs'
import { changeParams } from '@/lib/dashboard/urls'
import { FILTER_NAMES, parseFilter, refuseUnknownNames } from '@/lib/reports/filter'
import { parseFormat } from '@/lib/reports/formats'
import { renderReport } from '@/lib/reports/render'
import { parseSort } from '@/lib/reports/sort'
import { findMigration } from '@/lib/store/saved-migrations'

const OTHER_NAMES = ['target', 'scan', 'format', 'migration', 'sort', 'download']

export const GET = sharedRoute('GET /api/v1/report', (request: Request): Promise<Response> => {
  return answering(async () => {
    const params = queryOf(request)
    refuseUnknownNames(params, [...FILTER_NAMES, ...OTHER_NAMES])
    const format = parseFormat(params.get('format') || 'json')
    const name = params.get('migration')
    const migration = name ? await findMigration(database(), name) : null
    if (name && !migration) return failure(404, `No migration is called "${name}".`)

    const target = params.get('target') || migration?.plan.target
    return withAssessment(changeParams(params, { target }), async ({ assessment }) => {
      const report = await renderReport(format, {
        assessment,
        filter: parseFilter(params, assessment.target.text),
        sort: params.has('sort') ? parseSort(params.get('sort')) : undefined,
        migration,
        sample: isSample(),
        docs: servedDocs(),
      })
      const disposition = params.get('download') === '1' && attachment(report.fileName)
      return new Response(report.body, { headers: { 'content-type': report.contentType, ...disposition } })
    })
  })
})
