import { answering, attachment, failure, withTarget } from '@/lib/dashboard/api'
import { database, isSample } from '@/lib/dashboard/connection'
import { servedDocs } from '@/lib/dashboard/served-docs'
import { parseFilter } from '@/lib/reports/filter'
import { parseFormat } from '@/lib/reports/formats'
import { renderReport } from '@/lib/reports/render'
import { findMigration } from '@/lib/store/saved-migrations'

export function GET(request: Request): Promise<Response> {
  return answering(async () => {
    const params = new URL(request.url).searchParams
    const format = parseFormat(params.get('format') || 'json')
    const filter = parseFilter(params)
    const name = params.get('migration')
    const migration = name ? await findMigration(database(), name) : null
    if (name && !migration) return failure(404, `No migration is called "${name}".`)

    return withTarget(params.get('target') || (migration?.plan.target ?? null), async ({ assessment }) => {
      const report = await renderReport(format, {
        assessment,
        filter,
        migration,
        sample: isSample(),
        docs: servedDocs(),
      })
      const disposition = params.get('download') === '1' && attachment(report.fileName)
      return new Response(report.body, { headers: { 'content-type': report.contentType, ...disposition } })
    })
  })
}
