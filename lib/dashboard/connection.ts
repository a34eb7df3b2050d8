import { connect, type Database } from '@/lib/store/client'

let db: Database | undefined

/** `tfleet serve` has opened and migrated it, and says through the environment where it is. */
export function database(): Database {
  const url = process.env.TFLEET_SERVED_DATABASE
  if (!url) throw new Error('The dashboard runs only inside `tfleet serve`.')
  return (db ??= connect(url))
}

export function isSample(): boolean {
  return process.env.TFLEET_SERVED_SAMPLE === 'true'
}

/** The options with which another command scans the same sources. */
export function sourceArguments(): string[] {
  return JSON.parse(process.env.TFLEET_SERVED_SOURCES ?? '[]') as string[]
}
