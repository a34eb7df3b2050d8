import { LIMITS } from '@/lib/hcl/limits'

/** Why a file cannot be read, in the same words for folders, git and archives. */
export const FILE_PROBLEMS = {
  missing: 'there is no such file',
  leaves: 'it is a symbolic link that leads outside the repo',
  dangling: 'it is a symbolic link that leads nowhere',
  special: 'it is not a regular file',
  tooLarge: `it is larger than the limit of ${LIMITS.fileBytes / 1024 / 1024} MiB`,
} as const
