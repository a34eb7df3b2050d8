import { readFile, stat } from 'node:fs/promises'
import { UserError } from '@/lib/common/errors'
import { decodeText } from '@/lib/common/text'
import { causeOf } from '@/lib/sources/system-errors'

/** The text of a file that an option or tfleet.yaml names. */
export async function readNamedFile(what: string, path: string, maxMib: number): Promise<string> {
  try {
    if ((await stat(path)).size <= maxMib * 1024 * 1024) return decodeText(await readFile(path))
  } catch (error) {
    throw new UserError(`Cannot read the ${what} ${path}: ${causeOf(error)}.`)
  }
  throw new UserError(`The ${what} ${path} is larger than the limit of ${maxMib} MiB.`)
}
