import pg from 'pg'
import { certificateFault } from '@/lib/common/certificates'
import { codeOf, messageOf, UserError } from '@/lib/common/errors'
import { listOf } from '@/lib/common/text'
import { causeOfQueryFault, connect, type Database } from './client'
import { connectionSettings } from './connection-settings'
import { attach, type KeeperCommand } from './embedded/attach'
import { migrate } from './migrate'
import { restoreMigrations } from './saved-migrations'
import { expireLeases } from './tasks'

export type DatabaseLocation =
  { kind: 'server'; url: string } | { kind: 'embedded'; directory: string; keeperCommand: KeeperCommand }

export interface OpenDatabase {
  db: Database
  url: string
  /** Why the embedded database is not running, if it has said so. A query only sees a lost connection. */
  whyAway(): string | null
  close(): Promise<void>
}

const SERVER_CONNECT_MS = 15_000

/**
 * Starts the embedded database if need be, and brings the schema up to date.
 * @param notify is told what was repaired or restored, and why the embedded database is away
 */
export async function openDatabase(
  location: DatabaseLocation,
  notify: (message: string) => void = () => {},
): Promise<OpenDatabase> {
  const attachment =
    location.kind === 'embedded'
      ? await attach(location.directory, location.keeperCommand, notify)
      : { url: checkedUrl(location.url), startedAt: null, whyAway: () => null, detach: async () => {} }
  const { url, whyAway } = attachment
  const db = connect(url)
  const close = async (): Promise<void> => {
    await db.$disconnect()
    await attachment.detach()
  }
  try {
    await migrateAt(url, location.kind === 'server' ? SERVER_CONNECT_MS : 0)
    // Whoever held an older lease would have kept the database running, so there is no need to wait for it to lapse.
    if (attachment.startedAt) await expireLeases(db, attachment.startedAt)
    const restored = location.kind === 'embedded' ? await restoreMigrations(db) : []
    if (restored.length > 0)
      notify(`The database lacked saved migrations, which were brought back: ${listOf(restored)}.`)
  } catch (error) {
    await close()
    throw explainFailure(error, whyAway())
  }
  return { db, url, whyAway, close }
}

/** Gives a failure of the database its cause, and leaves any other error as it is. */
export function explainFailure(error: unknown, whyAway: string | null): unknown {
  if (whyAway !== null) return new UserError(whyAway)
  const cause = causeOfQueryFault(error)
  return cause === null ? error : new UserError(`The database failed, and holds the last good view: ${cause}`)
}

function checkedUrl(url: string): string {
  if (/^postgres(ql)?:\/\//.test(url)) return url
  throw new UserError('DATABASE_URL is not a Postgres URL. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE.')
}

async function migrateAt(connectionString: string, connectionTimeoutMillis: number): Promise<void> {
  const client = await connectClient({ ...connectionSettings(connectionString), connectionTimeoutMillis })
  try {
    await migrate(client)
  } finally {
    await client.end()
  }
}

async function connectClient(settings: pg.ClientConfig): Promise<pg.Client> {
  let client: pg.Client | undefined
  try {
    client = new pg.Client(settings)
    // A lost connection also fails the query that is waiting, which is where it is reported.
    client.on('error', () => {})
    await client.connect()
    return client
  } catch (error) {
    const place = client ? `at ${client.host}:${client.port}` : 'that DATABASE_URL names'
    throw new UserError(`Cannot connect to the Postgres server ${place}: ${causeOfRefusal(error)}.`)
  }
}

function causeOfRefusal(error: unknown): string {
  const trust = "Add sslrootcert=FILE to DATABASE_URL, where FILE has that CA's certificate in PEM form"
  const cause = certificateFault(error, trust) ?? messageOf(error)
  if (codeOf(error) === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return `${cause}. Connect by the name in it, or use sslmode=verify-ca with sslrootcert`
  const wantsTls = /no encryption|SSL (off|required)|connection is insecure/i.test(cause)
  return wantsTls ? `${cause}. If it demands TLS, add sslmode=verify-full to DATABASE_URL` : cause
}
