import { isLoopback } from '@/lib/access/addresses'
import { UserError } from '@/lib/common/errors'
import { redactUrls } from '@/lib/common/text'
import { isDashboardUrl } from '@/lib/config/config'
import type { Dashboard } from '@/lib/scan/read-dashboard'

/**
 * Takes the dashboard out of the values of `--state`. Only the command line can name one, since a pull request can
 * edit tfleet.yaml and would so choose where the token goes.
 */
export function splitStateSources(values: readonly string[] = []): { dashboard: Dashboard | null; buckets: string[] } {
  const [written, another] = new Set(values.filter(isDashboardUrl))
  const buckets = values.filter((value) => !isDashboardUrl(value))
  if (written === undefined) return { dashboard: null, buckets }
  if (another !== undefined || buckets.length > 0)
    throw new UserError('A dashboard gives all the states, so it must be the only --state.')
  const url = URL.parse(written)
  if (!url || url.username || url.password || url.href !== `${url.origin}/`)
    throw new UserError(
      `Give --state the dashboard's address alone, as in ${url?.origin ?? 'https://tfleet.example.com'}, and its token in TFLEET_API_TOKEN.`,
    )
  if (url.protocol === 'http:' && !isLoopback(url.hostname))
    throw new UserError(`${redactUrls(written)} is not encrypted. A dashboard on another machine needs https.`)
  const token = process.env.TFLEET_API_TOKEN?.trim() || null
  if (token && !/^[!-~]+$/.test(token))
    throw new UserError('TFLEET_API_TOKEN holds a space or a character that no token has.')
  return { dashboard: { url, token }, buckets }
}
