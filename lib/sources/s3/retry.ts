import { setTimeout as sleep } from 'node:timers/promises'
import { isTransient, TransferFault } from './faults'

export interface Patience {
  attempts: number
  /** The longest wait before the second attempt. It doubles with each further one. */
  backoffMs: number
  /** How long a request may go without a byte. */
  silenceMs: number
}

export const DEFAULT_PATIENCE: Patience = { attempts: 5, backoffMs: 400, silenceMs: 30_000 }

export interface Watch {
  signal: AbortSignal
  /** Call whenever bytes arrive. */
  heard(): void
}

export async function withRetries<Result>(
  { attempts, backoffMs, silenceMs }: Patience,
  isAbandoned: () => boolean,
  request: (watch: Watch) => Promise<Result>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await watched(silenceMs, request)
    } catch (error) {
      if (attempt >= attempts || !isTransient(error) || isAbandoned()) throw error
      await sleep(backoffMs * 2 ** (attempt - 1) * (0.5 + Math.random() / 2))
    }
  }
}

/** Rejects by itself, since the SDK does not heed the signal while it waits for credentials. */
function watched<Result>(silenceMs: number, request: (watch: Watch) => Promise<Result>): Promise<Result> {
  const controller = new AbortController()
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(new TransferFault(`sent nothing for ${silenceMs / 1000} s`))
      controller.abort()
    }, silenceMs)
    request({ signal: controller.signal, heard: () => void timer.refresh() })
      .then(resolve, reject)
      .finally(() => clearTimeout(timer))
  })
}
