import * as z from 'zod'
import { answering, failure, parseBody, userOf, withAssessment } from '@/lib/dashboard/api'
import { database } from '@/lib/dashboard/connection'
import { sharedRoute } from '@/lib/dashboard/shared-routes'
import { migrationHref, toSearchParams } from '@/lib/dashboard/urls'
import { migrationName } from '@/lib/planner'
import { listMigrations, saveMigration } from '@/lib/store/saved-migrations'
import { migrationOf } from '@/lib/upgrades'

const newMigration = z.object(
  {
    name: z.string('Give the migration a name.').pipe(migrationName),
    target: z.string('Give the migration a target.').min(1, 'Give the migration a target.'),
    scan: z.int('The scan is a number.').optional(),
  },
  'The body must be an object with a name and a target.',
)

export const GET = sharedRoute('GET /api/v1/migrations', (): Promise<Response> => {
  return answering(async () => Response.json({ migrations: await listMigrations(database()) }))
})

export const POST = sharedRoute('POST /api/v1/migrations', (request: Request): Promise<Response> => {
  return answering(async () => {
    const { name, target, scan } = await parseBody(request, newMigration)
    return withAssessment(toSearchParams({ target, scan: scan?.toString() }), async ({ assessment }) => {
      const migration = migrationOf(assessment, name, new Date())
      const createdBy = userOf(request)
      if (!(await saveMigration(database(), migration, createdBy)))
        return failure(409, `A migration is already called "${name}".`)
      const saved = { name, target: migration.plan.target, createdAt: migration.createdAt, createdBy }
      return Response.json(saved, { status: 201, headers: { location: migrationHref(name) } })
    })
  })
})
