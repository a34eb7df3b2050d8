import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { connect, createServer, type Server, type Socket } from 'node:net'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { lock } from 'proper-lockfile'
import { codeOf } from '@/lib/common/errors'
import { createBridge } from './bridge'
import { openCluster } from './cluster'
import { faultOfError } from './faults'
import { copiesFolderFor, EXIT_DISK_FULL, KEEPER_SOCKET, POSTGRES_SOCKET, type Status } from './layout'
import { Session } from './session'
import { startVacuuming } from './vacuum'

/** How long it waits for the process that started it. */
const FIRST_USER_MS = 10_000

/**
 * Runs the embedded database for as long as any process uses it. It is a process of its own because PGlite runs
 * queries on the calling thread, and so that no user's exit takes the database from the others.
 */
export async function keepDatabase(directory: string): Promise<void> {
  const copiesFolder = copiesFolderFor(directory)
  // Socket paths are limited to about 100 bytes, which relative ones always meet.
  process.chdir(directory)
  const door = createServer({ allowHalfOpen: true })
  const users = new Users(door)
  const isOwner = await takeOwnership(door).catch(exitIfDiskIsFull)
  if (!isOwner) return

  const startedAt = Date.now()
  const opened = await openCluster(copiesFolder, (fault) => {
    users.tell({ kind: 'failed', fault })
    process.exit(1)
  })
  if ('fault' in opened) {
    await users.serve({ kind: 'failed', fault: opened.fault })
  } else {
    const session = new Session(opened.db)
    const stopVacuuming = await startVacuuming(session)
    rmSync(POSTGRES_SOCKET, { force: true })
    const bridge = createBridge(session).listen(POSTGRES_SOCKET)
    await once(bridge, 'listening').catch(exitIfDiskIsFull)
    await users.serve({ kind: 'ready', startedAt, recreatedFolders: opened.recreatedFolders })
    bridge.close()
    await stopVacuuming()
    await opened.db.close()
  }
  door.close()
}

function exitIfDiskIsFull(error: unknown): never {
  if (faultOfError(error).cause === 'disk-full') process.exit(EXIT_DISK_FULL)
  throw error
}

/** PGlite lets two processes open one folder, and then loses rows. The lock keeps two from clearing a dead socket at once. */
async function takeOwnership(door: Server): Promise<boolean> {
  const unlock = await lock(resolve(KEEPER_SOCKET), {
    realpath: false,
    retries: { retries: 150, factor: 1, minTimeout: 100 },
  })
  try {
    if (await isAnswered(KEEPER_SOCKET)) return false
    rmSync(KEEPER_SOCKET, { force: true })
    await once(door.listen(KEEPER_SOCKET), 'listening')
    return true
  } finally {
    await unlock()
  }
}

async function isAnswered(path: string): Promise<boolean> {
  const socket = connect(path)
  try {
    await once(socket, 'connect')
    return true
  } catch (error) {
    return !['ENOENT', 'ECONNREFUSED'].includes(codeOf(error) ?? '')
  } finally {
    socket.destroy()
  }
}

/** The processes that hold the database open. A user asks with one byte, which tells it from a keeper's probe. */
class Users {
  private readonly waiting = new Set<Socket>()
  private readonly served = new Set<Socket>()
  private onChange = (): void => {}

  constructor(door: Server) {
    door.on('connection', (socket) => {
      const leave = (): void => {
        this.waiting.delete(socket)
        const wasLast = this.served.delete(socket) && this.served.size + this.waiting.size === 0
        // The last user's connection closes with this process, which tells it that the files are at rest.
        if (!wasLast) socket.destroy()
        this.onChange()
      }
      socket.on('error', leave).on('end', leave)
      socket.once('data', () => {
        this.waiting.add(socket)
        this.onChange()
      })
    })
  }

  /** Node writes a short line to a Unix socket at once, so the process may exit right after this. */
  tell(status: Status): void {
    for (const socket of [...this.served, ...this.waiting]) socket.write(`${JSON.stringify(status)}\n`)
  }

  /** Resolves when the last user has disconnected. A later one gets no greeting, and starts a new keeper. */
  serve(greeting: Status): Promise<void> {
    let hasServed = false
    return new Promise((finish) => {
      const finishIfUnused = (): void => {
        if (this.served.size > 0) return
        this.onChange = () => {}
        finish()
      }
      this.onChange = () => {
        for (const socket of this.waiting) {
          socket.write(`${JSON.stringify(greeting)}\n`)
          this.served.add(socket)
          hasServed = true
        }
        this.waiting.clear()
        if (hasServed) finishIfUnused()
      }
      this.onChange()
      void sleep(FIRST_USER_MS).then(finishIfUnused)
    })
  }
}
