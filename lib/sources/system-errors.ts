import { codeOf, messageOf } from '@/lib/common/errors'

const CAUSES: Record<string, string> = {
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  ENOENT: 'it does not exist',
  ENOTDIR: 'it is not a folder',
  EISDIR: 'it is a folder',
  ELOOP: 'it is a symbolic link that leads round in a circle',
  EEXIST: 'a file is in the way',
  ENOSPC: 'the disk is full',
  EROFS: 'the file system is read-only',
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was cut',
  ENOTFOUND: 'the host name is not known',
  EAI_AGAIN: 'the host name could not be looked up',
  ETIMEDOUT: 'the connection timed out',
}

/** The cause of a file or network error. It leaves out the path, which the caller names in its own terms. */
export function causeOf(error: unknown): string {
  const code = codeOf(error)
  return code ? (CAUSES[code] ?? code) : messageOf(error)
}
