import pRetry from 'p-retry'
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

export function withRetries<Result>(
  { attempts, backoffMs, silenceMs }: Patience,
  isAbandoned: () => boolean,
  request: (watch: Watch) => Promise<Result>,
): Promise<Result> {
  return pRetry(() => watched(silenceMs, request), {
    retries: attempts - 1,
    // Each wait is multiplied by a random number from 1 to 2.
    minTimeout: backoffMs / 2,
    randomize: true,
    shouldRetry: ({ error }) => isTransient(error) && !isAbandoned(),
  })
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
