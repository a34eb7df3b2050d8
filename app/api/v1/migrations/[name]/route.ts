import { answering, attachment, failure } from '@/lib/dashboard/api'
import { database } from '@/lib/dashboard/connection'
import { sharedRoute } from '@/lib/dashboard/shared-routes'
import { migrationFile } from '@/lib/dashboard/urls'
import { deleteMigration, findMigration } from '@/lib/store/saved-migrations'

interface Route {
  params: Promise<{ name: string }>
}

/** The file that `--plan` takes. */
export const GET = sharedRoute(
  'GET /api/v1/migrations/[name]',
  (_request: Request, { params }: Route): Promise<Response> => {
    return answering(async () => {
      const { name } = await params
      const migration = await findMigration(database(), name)
      return migration ? Response.json(migration, { headers: attachment(migrationFile(name)) }) : notFound(name)
    })
  },
)

export const DELETE = sharedRoute(
  'DELETE /api/v1/migrations/[name]',
  (_request: Request, { params }: Route): Promise<Response> => {
    return answering(async () => {
      const { name } = await params
      return (await deleteMigration(database(), name)) ? new Response(null, { status: 204 }) : notFound(name)
    })
  },
)

function notFound(name: string): Response {
  return failure(404, `No migration is called "${name}".`)
}
