import type { PGlite } from '@electric-sql/pglite'

/** PGlite is one Postgres session, which its users have in turns. */
export class Session {
  private lastTurn = Promise.resolve()
  private greeting: Buffer | undefined

  constructor(readonly db: PGlite) {}

  /** Resolves, when all earlier turns have ended, to the function that ends this one. */
  takeTurn(): Promise<() => void> {
    return new Promise((begin) => {
      this.lastTurn = this.lastTurn.then(() => new Promise((endTurn) => begin(endTurn)))
    })
  }

  /** Postgres keeps every start-up message for as long as it runs, and applies none of them, so it is asked only once. */
  async greet(startUp: Uint8Array): Promise<Buffer> {
    return (this.greeting ??= await this.answer(startUp))
  }

  /** Answers one message of the wire protocol. `execProtocolRaw` would keep every answer until an ordinary query ran. */
  async answer(message: Uint8Array): Promise<Buffer> {
    const parts: Buffer[] = []
    // Each part is a view of memory that Postgres reuses, so it is copied.
    await this.db.execProtocolRawStream(message, { onRawData: (part) => void parts.push(Buffer.from(part)) })
    return Buffer.concat(parts)
  }
}
