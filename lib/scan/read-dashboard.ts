import { groupBy, unique, uniqueBy } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { proxyingFetch } from '@/lib/common/proxy'
import { decodeText } from '@/lib/common/text'
import type { Policy } from '@/lib/config/policy'
import type { SourceStatus, StackCode, StateObject } from '@/lib/fleet/model'
import { READER_VERSION } from '@/lib/fleet/reader-version'
import type { CachedFolder, CodeReading } from '@/lib/fleet/readings'
import { type Summaries, summariesSchema } from '@/lib/fleet/summaries'
import { httpGet } from '@/lib/sources/registry/http'
import { fieldOf } from '@/lib/terraform/state/remote-state'

const MAX_BYTES = 500 * 1024 * 1024
const TIMEOUT_MS = 120_000

/** A tfleet server. The caller has checked that the token may go there. */
export interface Dashboard {
  url: URL
  token: string | null
}

/** What a dashboard adds to a scan of repos. */
export interface DashboardReading {
  objects: StateObject[]
  buckets: SourceStatus[]
  /** The repos that it scans, other than these. */
  otherRepos(own: readonly OwnRepo[]): { status: SourceStatus; reading: CodeReading }[]
  /** The given policy, with what the dashboard's says of other readers and versions. */
  policy: Policy
}

export interface OwnRepo {
  status: SourceStatus
  /** Of both revisions. */
  stacks: StackCode[]
}

export async function readDashboard(dashboard: Dashboard, policy: Policy, now: Date): Promise<DashboardReading> {
  const summaries = await fetchSummaries(dashboard)
  const { origin } = dashboard.url
  const staleAfter = Math.min(policy.stale_after, summaries.policy.stale_after)
  const sources = summaries.sources.map((source) => asOfNow({ ...source, dashboard: origin }, staleAfter, now))
  const buckets = sources.filter(({ kind }) => kind === 'bucket')
  if (buckets.length === 0) throw new UserError(`The dashboard at ${origin} scans no bucket, so it has no states.`)
  const errors = new Map(buckets.map(({ name, error }) => [name, error]))
  return {
    buckets,
    objects: summaries.states.map((object) => {
      const detail = errors.get(object.source)
      return detail ? { ...object, fault: { reason: 'failed', detail } } : object
    }),
    otherRepos(own) {
      const repos = sources.filter(({ kind }) => kind === 'repo')
      const same = new Set(own.map((repo) => sameRepoAs(repo, repos, summaries.code)))
      return repos
        .filter((source) => !same.has(source))
        .map((source) => {
          const isTaken = own.some(({ status }) => status.name === source.name)
          const name = isTaken ? `${source.name} (${dashboard.url.host})` : source.name
          return { status: { ...source, name }, reading: readingOf(source.name, name, summaries, own) }
        })
    },
    policy: withPolicyOf(summaries, policy),
  }
}

async function fetchSummaries({ url, token }: Dashboard): Promise<Summaries> {
  const { origin } = url
  const { status, body } = await httpGet(new URL('/api/v1/summaries', url), {
    // A proxy could read the token of a plain request, which only a dashboard on loopback gets.
    fetch: url.protocol === 'https:' ? proxyingFetch() : fetch,
    maxBytes: MAX_BYTES,
    timeoutMs: TIMEOUT_MS,
    authorize(next) {
      if (next.origin === origin) return token && `Bearer ${token}`
      throw new UserError(
        `The dashboard at ${origin} redirects to ${next.origin}. tfleet asks only the origin that you name.`,
      )
    },
  })
  const fail = (cause: string): never => {
    throw new UserError(`Cannot take summaries from ${origin}: ${cause}.`)
  }
  if (status === 401 || status === 403)
    fail(token ? `it refuses TFLEET_API_TOKEN (${status})` : 'set TFLEET_API_TOKEN to one of its TFLEET_API_TOKENS')
  if (status === 404) fail('it is not a tfleet dashboard, or one that is too old to give them')
  if (status === 503) fail('it has not finished a scan, or cannot reach its database')
  if (status !== 200) fail(`it answers with status ${status}`)
  let document: unknown
  try {
    document = JSON.parse(decodeText(body))
  } catch {
    fail('its answer is not JSON, so a sign-in page or another service may stand in front of it')
  }
  const version = fieldOf(document, 'readerVersion')
  if (typeof version === 'number' && version !== READER_VERSION)
    fail('it runs another release of tfleet. Use the same release for both')
  return summariesSchema.safeParse(document).data ?? fail('its answer is not in the form that tfleet gives')
}

/** A source that failed or is stale counts as not read, and its listing proves no state absent. */
function asOfNow(source: SourceStatus, staleAfter: number, now: Date): SourceStatus {
  const { name, readAt, error } = source
  const cause = error
    ? `The dashboard’s last scan could not read ${name}. ${error}`
    : !readAt || now.getTime() - Date.parse(readAt) > staleAfter
      ? `The dashboard ${readAt ? `last read ${name} at ${readAt}, which is longer ago than \`stale_after\`` : `has never read ${name}`}.`
      : null
  return cause ? { ...source, readAt: null, error: cause } : source
}

function placeOfCode({ path, backend }: StackCode): string {
  return JSON.stringify([path, backend.kind === 's3' && [backend.bucket, backend.key]])
}

/** A checkout can have any name, so its URL and its stacks are asked first. */
function sameRepoAs({ status, stacks }: OwnRepo, repos: SourceStatus[], code: StackCode[]): SourceStatus | undefined {
  const webUrlOf = ({ browseUrl, commit }: SourceStatus): string | undefined =>
    browseUrl?.replace(`/${commit ?? 'HEAD'}`, '').toLowerCase()
  const own = new Set(stacks.map(placeOfCode))
  const byRepo = groupBy(code, ({ repo }) => repo)
  const overlaps = ({ name }: SourceStatus): boolean => {
    const folders = [...groupBy(byRepo.get(name) ?? [], ({ path }) => path).values()]
    const shared = folders.filter((variants) =>
      variants.some((stack) => stack.backend.kind === 's3' && own.has(placeOfCode(stack))),
    )
    return shared.length > 0 && shared.length * 2 >= folders.length
  }
  return (
    repos.find((repo) => status.browseUrl && webUrlOf(repo) === webUrlOf(status)) ??
    repos.find(overlaps) ??
    repos.find((repo) => repo.name === status.name && !(repo.browseUrl && status.browseUrl))
  )
}

/** A state that the scanned code claims is that code's, also where the dashboard scans a larger part of its repo. */
function readingOf(repo: string, name: string, summaries: Summaries, own: readonly OwnRepo[]): CodeReading {
  const stateOf = ({ backend }: StackCode): string | null =>
    backend.kind === 's3' ? `${backend.bucket}/${backend.key}` : null
  const claimed = new Set(own.flatMap(({ stacks }) => stacks.flatMap((stack) => stateOf(stack) ?? [])))
  const stacks = summaries.code
    .filter((stack) => stack.repo === repo && !claimed.has(stateOf(stack) ?? ''))
    .map((stack) => ({ ...stack, repo: name }))
  const problems = summaries.unreadFolders.flatMap(({ message, evidence }) =>
    evidence?.kind === 'file' && evidence.repo === repo ? { file: evidence.file, line: evidence.line, message } : [],
  )
  // The server has chosen its stacks already, so they need not be told apart by folder again.
  const folder: CachedFolder = {
    reading: { path: '.', stacks, standsAlone: true, unitContent: null, uses: [], problems },
    probes: [],
    digest: '',
  }
  return {
    folders: [folder],
    moduleRepos: summaries.moduleRepos.map((moduleRepo) => ({ repo: moduleRepo, digest: '' })),
    outlines: new Map(summaries.outlines),
    forecasts: new Map(summaries.forecasts),
  }
}

function withPolicyOf({ policy: theirs }: Summaries, own: Policy): Policy {
  return {
    ...own,
    partners: uniqueBy([...own.partners, ...theirs.partners], ({ name }) => name),
    // The last attestation that selects a stack counts.
    attestations: [...theirs.attestations, ...own.attestations],
    waivers: uniqueBy([...own.waivers, ...theirs.waivers], (waiver) => JSON.stringify(waiver)),
    unknown_readers: unique([...own.unknown_readers, ...theirs.unknown_readers]),
    retired: unique([...own.retired, ...theirs.retired]),
    one_binary_repos: unique([...own.one_binary_repos, ...theirs.one_binary_repos]),
  }
}
