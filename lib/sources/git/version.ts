import { UserError } from '@/lib/common/errors'
import { isAtLeast } from '@/lib/terraform/version'
import { runGit } from './run'

/** The first with `fetch --no-write-fetch-head` and `init --object-format`. */
const OLDEST_FOR_FETCHING = '2.29'

export async function requireGitThatFetches(): Promise<void> {
  const version = /\d+\.\d+(\.\d+)?/.exec(await runGit(['version']))?.[0]
  if (version && !isAtLeast(version, OLDEST_FOR_FETCHING))
    throw new UserError(`fetching needs git ${OLDEST_FOR_FETCHING} or later, and this is git ${version}`)
}
