import { createServer, type Server, type Socket } from 'node:net'
import type { Session } from './session'

const SYNC = Buffer.from('S\0\0\0\x04', 'latin1')
const READY_AND_IDLE = Buffer.from('Z\0\0\0\x05I', 'latin1')
const NO_TLS = 'N'
const TLS_REQUEST_LENGTH = 8
const START_UP = ''
/** Start-up, a simple query and Sync: the messages that the server answers with ReadyForQuery. */
const ENDS_EXCHANGE = [START_UP, 'Q', 'S']
const TERMINATE = 'X'

interface Message {
  /** '' for a start-up message, which has no type byte. */
  type: string
  bytes: Buffer
}

/**
 * Serves PGlite over the Postgres wire protocol. PGlite is one session, so a connection has it to itself from its first
 * message until it is idle outside a transaction. Sharing it message by message, as pglite-socket does, lets
 * connections overwrite each other's unnamed statement, and gives wrong answers with no error.
 */
export function createBridge(session: Session): Server {
  const { db } = session

  async function serve(socket: Socket): Promise<void> {
    let endTurn: (() => void) | null = null
    try {
      for await (const { type, bytes } of messagesOf(socket)) {
        if (type === TERMINATE) return
        endTurn ??= await session.takeTurn()
        const answer = await (type === START_UP ? session.greet(bytes) : session.answer(bytes))
        socket.write(answer)
        if (ENDS_EXCHANGE.includes(type) && answer.subarray(-READY_AND_IDLE.length).equals(READY_AND_IDLE)) {
          endTurn()
          endTurn = null
        }
      }
    } catch (error) {
      // A client that went away is no fault of the database.
      if (!socket.errored && !socket.destroyed) throw error
    } finally {
      socket.destroy()
      if (endTurn && !db.closed) {
        await session.answer(SYNC)
        await db.exec('ROLLBACK')
        endTurn()
      }
    }
  }

  return createServer((socket) => void serve(socket.on('error', () => {})))
}

async function* messagesOf(socket: Socket): AsyncGenerator<Message> {
  let chunks: Buffer[] = []
  let received = 0
  let needed = 0
  let typeLength = 0
  for await (const chunk of socket as AsyncIterable<Buffer>) {
    chunks.push(chunk)
    received += chunk.length
    // Joining the chunks of a large message as each arrives would take quadratic time.
    if (received < needed) continue
    let rest = Buffer.concat(chunks)
    for (needed = lengthOf(rest, typeLength); needed <= rest.length; needed = lengthOf(rest, typeLength)) {
      const bytes = rest.subarray(0, needed)
      rest = rest.subarray(needed)
      if (typeLength === 0 && bytes.length === TLS_REQUEST_LENGTH) {
        socket.write(NO_TLS)
        continue
      }
      yield { type: bytes.toString('latin1', 0, typeLength), bytes }
      typeLength = 1
    }
    chunks = [rest]
    received = rest.length
  }
}

/** Of the first message or, until that can be told, of its header. */
function lengthOf(bytes: Buffer, typeLength: number): number {
  const headerLength = typeLength + 4
  return bytes.length < headerLength ? headerLength : typeLength + Math.max(4, bytes.readUInt32BE(typeLength))
}
