import { type ChildProcess, spawn } from 'node:child_process'
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { connect, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf, UserError } from '@/lib/common/errors'
import { plural } from '@/lib/common/text'
import { describeFault } from './faults'
import { EXIT_DISK_FULL, KEEPER_SOCKET, POSTGRES_SOCKET, type Status } from './layout'

/** Node's arguments for running `keepDatabase`. The folder is added to them. */
export type KeeperCommand = readonly string[]

export interface Attachment {
  url: string
  /** Every process that used the database before this time has let go of it. */
  startedAt: Date
  /** Why the database is not running, if it has said so. */
  whyAway(): string | null
  /** If no other process uses the database, this resolves once it has shut down. */
  detach(): Promise<void>
}

interface Hold {
  socket: Socket
  closed: Promise<void>
  greeting: Status
  latest: Status
}

const MAX_SOCKET_PATH_BYTES = 100
const POLL_MS = 50
const RESTART_PAUSE_MS = 500
/** A database that could not open needs manual repair, and each attempt costs a second of CPU. */
const FAILED_PAUSE_MS = 5000
const MAX_FAILED_STARTS = 3

/**
 * Keeps the embedded database running until `detach`, and starts it again if it dies.
 * @param notify is told what was repaired, and why the database is away
 */
export async function attach(
  directory: string,
  command: KeeperCommand,
  notify: (message: string) => void,
): Promise<Attachment> {
  makePrivate(directory)
  const { path, remove } = shortPathTo(directory)
  const acquire = (): Promise<Hold> => holdKeeper(join(path, KEEPER_SOCKET), command, directory)
  let hold = await acquire()
  let isAttached = true
  const detach = async (): Promise<void> => {
    isAttached = false
    hold.socket.end()
    await hold.closed
    remove()
  }
  const { greeting } = hold
  if (greeting.kind === 'failed') {
    await detach()
    throw new UserError(describeFault(directory, 'cannot be opened', greeting.fault))
  }
  if (greeting.recreatedFolders.length > 0)
    notify(
      `The embedded database in ${directory} lacked ${plural(greeting.recreatedFolders.length, 'empty folder')}, ` +
        'as happens when a backup drops empty folders. They were created again, and nothing was lost.',
    )

  const whyAway = (): string | null => {
    if (hold.latest.kind === 'ready') return null
    return describeFault(directory, hold.greeting.kind === 'ready' ? 'stopped' : 'cannot be opened', hold.latest.fault)
  }

  async function reattachWhenLost(): Promise<void> {
    let told: string | null = null
    for (await hold.closed; isAttached; await hold.closed) {
      const reason = whyAway()
      await sleep(hold.greeting.kind === 'failed' ? FAILED_PAUSE_MS : RESTART_PAUSE_MS)
      // A command that has ended meanwhile gives the reason as its error.
      if (!isAttached) return
      if (reason !== null && reason !== told) notify(reason)
      told = reason
      // Until the database is back, queries fail and report it.
      hold = await acquire().catch(() => hold)
      if (!isAttached || hold.greeting.kind === 'failed') hold.socket.end()
    }
  }
  void reattachWhenLost()
  const url = `postgres://postgres@localhost:5432/postgres?sslmode=disable&host=${encodeURIComponent(path)}`
  return { url, startedAt: new Date(greeting.startedAt), whyAway, detach }
}

/** The socket asks for no password, so the folder's mode is what keeps others out. */
function makePrivate(directory: string): void {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 })
    chmodSync(directory, 0o700)
  } catch (error) {
    throw new UserError(`The data folder ${directory} cannot be used: ${messageOf(error)}.`)
  }
}

function shortPathTo(directory: string): { path: string; remove: () => void } {
  if (Buffer.byteLength(join(directory, POSTGRES_SOCKET)) <= MAX_SOCKET_PATH_BYTES)
    return { path: directory, remove: () => {} }
  const parent = mkdtempSync(join(tmpdir(), 'tfleet-'))
  symlinkSync(directory, join(parent, 'db'))
  return { path: join(parent, 'db'), remove: () => rmSync(parent, { recursive: true, force: true }) }
}

async function holdKeeper(socketPath: string, command: KeeperCommand, directory: string): Promise<Hold> {
  let keeper: ChildProcess | undefined
  for (let failedStarts = 0; failedStarts < MAX_FAILED_STARTS; await sleep(POLL_MS)) {
    const hold = await knock(socketPath)
    if (hold) return hold
    if (keeper && keeper.exitCode === null && keeper.signalCode === null) continue
    if (keeper?.exitCode === EXIT_DISK_FULL)
      throw new UserError(describeFault(directory, 'cannot be opened', { cause: 'disk-full', detail: '' }))
    // A keeper that finds another one running leaves with 0.
    if (keeper && keeper.exitCode !== 0) failedStarts++
    // Detached, so that Ctrl-C reaches only the processes that use it, which then disconnect cleanly.
    keeper = spawn(process.execPath, [...command, directory], { detached: true, stdio: 'ignore' })
    keeper.unref()
  }
  throw new UserError(
    `The embedded database in ${directory} stops as it starts. It needs 1 GB of memory and a folder ` +
      'that can hold Unix sockets. Or set DATABASE_URL to use a Postgres server.',
  )
}

/** Null when no keeper is there, or the one there is shutting down. */
function knock(socketPath: string): Promise<Hold | null> {
  const socket = connect(socketPath).setEncoding('utf8')
  const closed = new Promise<void>((resolve) => socket.on('error', () => {}).once('close', () => resolve()))
  socket.write('?')
  return new Promise((resolve) => {
    let hold: Hold | undefined
    createInterface(socket)
      .on('error', () => {})
      .on('line', (line) => {
        const status = JSON.parse(line) as Status
        hold ??= { socket, closed, greeting: status, latest: status }
        hold.latest = status
        resolve(hold)
      })
    void closed.then(() => resolve(null))
  })
}
