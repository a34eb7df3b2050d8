import { connectionSettings } from './connection-settings'
import { Prisma, PrismaClient } from './generated/client'
import { ZonedTimesAdapter } from './zoned-times'

export type Database = PrismaClient
export type Transaction = Prisma.TransactionClient

const CONNECTIONS = 5
/** Generous, because the embedded database serves one transaction at a time and a large fleet is published in one. */
const WAIT_MS = 120_000
const TRANSACTION_MS = 15 * 60_000
/** Postgres names the file that could not grow, and then gives the system's reason. */
const DISK_FULL = /could not \w+ (to )?file .*: (No space left on device|(Disk q|Q)uota exceeded)/

/** Connects when it is first used, and again after a connection is lost. */
export function connect(connectionString: string): Database {
  const adapter = new ZonedTimesAdapter({
    ...connectionSettings(connectionString),
    max: CONNECTIONS,
    keepAlive: true,
    connectionTimeoutMillis: WAIT_MS,
  })
  return new PrismaClient({ adapter, transactionOptions: { maxWait: WAIT_MS, timeout: TRANSACTION_MS } })
}

/** Every query in it sees the same moment, whatever is published meanwhile. */
export function readConsistently<Result>(db: Database, read: (tx: Transaction) => Promise<Result>): Promise<Result> {
  return db.$transaction(read, { isolationLevel: 'RepeatableRead' })
}

export async function ping(db: Database): Promise<void> {
  await db.$queryRaw`SELECT 1`
}

/** Prisma's messages open with the call that failed, which may quote its arguments. The cause is the last line. */
export function causeOfQueryFault(error: unknown): string | null {
  const isFromPrisma =
    error instanceof Prisma.PrismaClientKnownRequestError ||
    error instanceof Prisma.PrismaClientUnknownRequestError ||
    error instanceof Prisma.PrismaClientInitializationError
  if (!isFromPrisma) return null
  if (DISK_FULL.test(error.message)) return 'its disk is full'
  const lastLine = error.message.trim().split('\n').at(-1) ?? ''
  return lastLine.startsWith('Invalid `') ? 'the connection was lost' : lastLine
}
