import { chmodSync, mkdirSync } from 'node:fs'
import { UserError } from '@/lib/common/errors'
import { causeOf } from './system-errors'

/** Caches hold the text of private repos, so only their owner may enter them. */
export function makePrivateDirectory(directory: string): void {
  try {
    mkdirSync(directory, { recursive: true, mode: 0o700 })
    chmodSync(directory, 0o700)
  } catch (error) {
    throw new UserError(`the cache folder ${directory} cannot be used: ${causeOf(error)}`)
  }
}
