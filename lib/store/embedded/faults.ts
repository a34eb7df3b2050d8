import { messageOf } from '@/lib/common/errors'

/** Why the database did not open, or stopped. Only `damaged` is a reason to give up its files. */
export interface Fault {
  cause: 'disk-full' | 'no-access' | 'damaged' | 'other'
  detail: string
}

/** As Postgres and Node word them. */
const DISK_FULL = /no space left on device|quota exceeded|ENOSPC|EDQUOT/i
const NO_ACCESS = /permission denied|operation not permitted|read-only file system/i
const SHORT_OF_RESOURCES = /out of memory|too many open files|no file descriptors available/i
/** PGlite's file system throws these numbers, which are Emscripten's, with no message. */
const FILE_ERRORS = new Map<unknown, string>([
  [2, 'Permission denied'],
  [19, 'Disk quota exceeded'],
  [51, 'No space left on device'],
  [63, 'Operation not permitted'],
  [69, 'Read-only file system'],
])

export function faultOfError(error: unknown): Fault {
  if (error instanceof Error || typeof error !== 'object' || error === null || !('errno' in error))
    return faultOf(messageOf(error), 'other')
  return faultOf(FILE_ERRORS.get(error.errno) ?? `file error ${String(error.errno)}`, 'other')
}

/** @param otherwise the cause to report, unless the detail names one outside the database */
export function faultOf(detail: string, otherwise: 'damaged' | 'other'): Fault {
  if (DISK_FULL.test(detail)) return { cause: 'disk-full', detail }
  if (NO_ACCESS.test(detail)) return { cause: 'no-access', detail }
  return { cause: SHORT_OF_RESOURCES.test(detail) ? 'other' : otherwise, detail }
}

export function describeFault(directory: string, event: 'cannot be opened' | 'stopped', fault: Fault): string {
  const opening = `The embedded database in ${directory} ${event}`
  switch (fault.cause) {
    case 'disk-full':
      return `${opening}: the disk is full. What it holds is intact. Free some space there, and it will open again.`
    case 'no-access':
      return `${opening}: ${fault.detail}. The user that runs tfleet must be able to read and write all of its files.`
    case 'damaged':
      return (
        `${opening}: ${fault.detail}. Its files are damaged. Restore that folder from a backup, or move it away and ` +
        'scan again, which brings back the saved migrations that have a copy in the folder saved-migrations beside ' +
        'it, but not the history.'
      )
    case 'other':
      return `${opening}: ${fault.detail}.`
  }
}
