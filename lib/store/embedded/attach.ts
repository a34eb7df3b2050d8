import { type ChildProcess, spawn } from 'node:child_process'
import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs'
import { connect, type Socket } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf, UserError } from '@/lib/common/errors'
import { type Greeting, KEEPER_SOCKET, POSTGRES_SOCKET } from './layout'

/** Node's arguments for running `keepDatabase`. The folder is added to them. */
export type KeeperCommand = readonly string[]

export interface Attachment {
  url: string
  /** Every process that used the database before this time has let go of it. */
  startedAt: Date
  /** If no other process uses the database, this resolves once it has shut down. */
  detach(): Promise<void>
}

interface Hold {
  socket: Socket
  closed: Promise<void>
  greeting: Greeting
}

const MAX_SOCKET_PATH_BYTES = 100
const POLL_MS = 50
const RESTART_PAUSE_MS = 500
const MAX_FAILED_STARTS = 3

/** Keeps the embedded database running until `detach`, and starts it again if it dies. */
export async function attach(directory: string, command: KeeperCommand): Promise<Attachment> {
  makePrivate(directory)
  const { path, remove } = shortPathTo(directory)
  const acquire = (): Promise<Hold> => holdKeeper(join(path, KEEPER_SOCKET), [...command, directory])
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
    throw new UserError(
      `The embedded database in ${directory} cannot be opened: ${greeting.reason}. ` +
        'Restore the folder from a backup, or move it away to start afresh.',
    )
  }

  async function reattachWhenLost(): Promise<void> {
    for (await hold.closed; isAttached; await hold.closed) {
      await sleep(RESTART_PAUSE_MS)
      // Until the database is back, queries fail and report it.
      hold = await acquire().catch(() => hold)
      if (!isAttached || hold.greeting.kind === 'failed') hold.socket.end()
    }
  }
  void reattachWhenLost()
  const url = `postgres://postgres@localhost:5432/postgres?sslmode=disable&host=${encodeURIComponent(path)}`
  return { url, startedAt: new Date(greeting.startedAt), detach }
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

async function holdKeeper(socketPath: string, keeperArguments: string[]): Promise<Hold> {
  let keeper: ChildProcess | undefined
  for (let failedStarts = 0; failedStarts < MAX_FAILED_STARTS; await sleep(POLL_MS)) {
    const hold = await knock(socketPath)
    if (hold) return hold
    if (keeper && keeper.exitCode === null && keeper.signalCode === null) continue
    // A keeper that finds another one running leaves with 0.
    if (keeper && keeper.exitCode !== 0) failedStarts++
    // Detached, so that Ctrl-C reaches only its users, who then let go in good order.
    keeper = spawn(process.execPath, keeperArguments, { detached: true, stdio: 'ignore' })
    keeper.unref()
  }
  throw new UserError(
    `The embedded database in ${keeperArguments.at(-1)} stops as it starts. It needs 1 GB of memory and a folder ` +
      'that can hold Unix sockets. Or set DATABASE_URL to use a Postgres server.',
  )
}

/** Null when no keeper is there, or the one there is shutting down. */
function knock(socketPath: string): Promise<Hold | null> {
  const socket = connect(socketPath).setEncoding('utf8')
  const closed = new Promise<void>((resolve) => socket.on('error', () => {}).once('close', () => resolve()))
  socket.write('?')
  return new Promise((resolve) => {
    socket.once('data', (line: string) => resolve({ socket, closed, greeting: JSON.parse(line) as Greeting }))
    void closed.then(() => resolve(null))
  })
}
