/** The names inside an embedded database's folder. */
export const CLUSTER = 'cluster'
export const UNFINISHED_MARK = 'cluster.unfinished'
export const POSTGRES_SOCKET = '.s.PGSQL.5432'
/** Each process that uses the database holds a connection to this. Listening on it is also the lock on the folder. */
export const KEEPER_SOCKET = 'keeper.sock'

/** The one line that the keeper says on a connection. */
export type Greeting = { kind: 'ready'; startedAt: number } | { kind: 'failed'; reason: string }
