import { setTimeout as sleep } from 'node:timers/promises'

const GIVE_UP_MS = 170_000

/** Waits for something that another process does. The limit only keeps a broken test from hanging. */
export async function until<Value>(what: string, look: () => Value | Promise<Value>): Promise<NonNullable<Value>> {
  for (const start = Date.now(); Date.now() - start < GIVE_UP_MS; await sleep(50)) {
    const value = await look()
    if (value) return value
  }
  throw new Error(`Gave up waiting for ${what}.`)
}
