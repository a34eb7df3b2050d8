import { failure, queryOf, withFleet } from '@/lib/dashboard/api'
import { sharedRoute } from '@/lib/dashboard/shared-routes'
import { judgedRows, upgradesOf } from '@/lib/dashboard/upgrades'
import { refuseUnknownNames } from '@/lib/reports/filter'
import { outdatedRow } from '@/lib/reports/outdated'

const KINDS = ['binary', 'provider', 'module']

export const GET = sharedRoute('GET /api/v1/upgrades', (request: Request): Promise<Response> => {
  const params = queryOf(request)
  return withFleet(params, async ({ view }) => {
    refuseUnknownNames(params, ['kind', 'name', 'counts', 'scan'])
    const [kind, name] = [params.get('kind'), params.get('name')]
    if (kind !== null && !KINDS.includes(kind))
      return failure(400, `"${kind}" is not a kind. The kinds are binary, provider and module.`)
    const wanted = upgradesOf(view).filter(
      (one) => (kind === null || one.kind === kind) && (name === null || one.name === name),
    )
    if (name !== null && wanted.length === 0) return failure(404, `No stack uses "${name}".`)
    const upgrades =
      params.get('counts') === '0' ? wanted.map((one) => outdatedRow(one, null)) : await judgedRows(view, wanted)
    return Response.json({ schemaVersion: 1, upgrades })
  })
})
