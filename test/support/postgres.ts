import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { chownSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import getPort from 'get-port'
import pg from 'pg'
import { toolPath } from './tools'
import { until } from './until'

export interface Postgres {
  directory: string
  /** The URL of a new, empty database. */
  createDatabase(): Promise<string>
  /** Ends every connection and skips the checkpoint, so the next start has to recover. */
  crash(): Promise<void>
  start(): Promise<void>
  stop(): Promise<void>
}

export async function query(url: string, sql: string, values?: unknown[]) {
  const client = new pg.Client(url).on('error', () => {})
  await client.connect()
  return client
    .query(sql, values)
    .then(({ rows }) => rows)
    .finally(() => client.end())
}

/** A real server on loopback. Its time zone is not UTC, so that a time which loses its zone is noticed. */
export async function startPostgres(): Promise<Postgres> {
  const directory = mkdtempSync(join(tmpdir(), 'tfleet-postgres-'))
  // Postgres refuses to run as root.
  const idOf = (flag: string) => Number(execFileSync('id', [flag, 'postgres'], { encoding: 'utf8' }))
  const owner = process.getuid?.() === 0 ? { uid: idOf('-u'), gid: idOf('-g') } : undefined
  if (owner) chownSync(directory, owner.uid, owner.gid)
  const options = { ...owner, cwd: directory, stdio: 'ignore' } as const
  const cluster = ['-D', directory, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale=C.UTF-8', '--no-sync']
  execFileSync(toolPath('postgres', 'initdb'), cluster, options)

  const port = await getPort({ host: '127.0.0.1' })
  const urlOf = (database: string) => `postgres://postgres@127.0.0.1:${port}/${database}`
  const settings = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', 'timezone=Asia/Tokyo', 'fsync=off']
  const args = ['-D', directory, '-p', String(port), ...settings.flatMap((setting) => ['-c', setting])]
  let server: ChildProcess
  let databases = 0
  const quit = () => server.kill('SIGQUIT')
  const postgres: Postgres = {
    directory,
    async createDatabase() {
      const name = `test_${++databases}`
      await query(urlOf('postgres'), `CREATE DATABASE ${name}`)
      return urlOf(name)
    },
    async crash() {
      process.off('exit', quit)
      if (quit()) await once(server, 'exit')
    },
    async start() {
      server = spawn(toolPath('postgres', 'postgres'), args, options)
      process.once('exit', quit)
      await until('Postgres', () => query(urlOf('postgres'), 'SELECT 1').catch(() => null))
    },
    async stop() {
      await postgres.crash()
      rmSync(directory, { recursive: true, force: true })
    },
  }
  await postgres.start()
  return postgres
}
