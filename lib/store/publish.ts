import { Selections, StackFacts } from '@/lib/analysis'
import { groupBy } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import type { Policy } from '@/lib/config/policy'
import type { Edge, Fleet, ModuleRepo, Problem, ProviderFacts, Stack } from '@/lib/fleet/model'
import { formatRelease } from '@/lib/terraform/version'
import { textArray, writeInBatches } from './bulk'
import type { Transaction } from './client'
import { recordChanges, type StackVersions } from './history'
import { publishProviderFacts } from './provider-facts'

interface StackRow extends StackVersions {
  name: string
  digest: string
  content: Stack
}

/** A fleet as rows. Working them out takes time, so it is done before the transaction opens. */
export interface FleetRows {
  stacks: StackRow[]
  edges: { id: string; position: number; consumer: string; producer: string; content: Edge }[]
  problems: { id: string; position: number; content: Problem }[]
  moduleRepos: (ModuleRepo & { digest: string })[]
  providers: ProviderFacts[]
}

export function rowsOf(fleet: Fleet, policy: Policy, now: Date): FleetRows {
  const placed = <Content>(content: Content, position: number): { id: string; position: number; content: Content } => ({
    id: digest(JSON.stringify([position, content])),
    position,
    content,
  })
  const selections = new Selections(policy, now)
  return {
    stacks: fleet.stacks.map((stack) => {
      const { release, stateRelease } = new StackFacts(stack, fleet.outlines, selections).versions
      const version = release && formatRelease(release)
      return {
        id: stack.id,
        name: stack.name,
        version,
        stateVersion: stateRelease && formatRelease(stateRelease),
        digest: digest(JSON.stringify([version, stack])),
        content: stack,
      }
    }),
    edges: [...groupBy(fleet.edges, ({ consumer }) => consumer).values()].flatMap((edges) =>
      edges.map((edge, position) => ({ ...placed(edge, position), consumer: edge.consumer, producer: edge.producer })),
    ),
    problems: fleet.problems.map(placed),
    providers: fleet.providers ?? [],
    moduleRepos: fleet.moduleRepos.map((repo) => ({ ...repo, digest: digest(JSON.stringify(repo)) })),
  }
}

/** Writes the rows that differ from the published ones. */
export async function publishFleet(tx: Transaction, scanId: number, rows: FleetRows, now: Date): Promise<void> {
  await publishStacks(tx, scanId, rows.stacks, now)
  await publishEdges(tx, rows.edges)
  await publishProblems(tx, rows.problems)
  await publishModuleRepos(tx, rows.moduleRepos)
  await publishProviderFacts(tx, rows.providers)
}

async function publishStacks(tx: Transaction, scanId: number, stacks: StackRow[], now: Date): Promise<void> {
  const stored = await tx.$queryRaw<(StackVersions & { digest: string; isRetired: boolean })[]>`
    SELECT id, digest, version, state_version AS "stateVersion", retired_at IS NOT NULL AS "isRetired" FROM stacks`
  const before = new Map(stored.map((row) => [row.id, row]))
  const changed = stacks.filter((row) => before.get(row.id)?.digest !== row.digest)
  const present = new Set(stacks.map(({ id }) => id))
  const retired = stored.filter(({ id, isRetired }) => !isRetired && !present.has(id))
  await writeInBatches(
    changed,
    (batch) => tx.$executeRaw`
      INSERT INTO stacks (id, name, version, state_version, digest, content)
      SELECT * FROM json_to_recordset(${batch})
        AS given(id text, name text, version text, "stateVersion" text, digest text, content json)
      ON CONFLICT (id) DO UPDATE SET
        name = excluded.name, version = excluded.version, state_version = excluded.state_version,
        digest = excluded.digest, content = excluded.content, retired_at = NULL`,
  )
  await tx.$executeRaw`
    UPDATE stacks SET retired_at = ${now.toISOString()}::timestamptz, content = NULL, digest = ''
    WHERE id = ANY(${textArray(retired.map(({ id }) => id))})`
  await recordChanges(tx, { scanId, now, before, changed, retired })
}

async function publishEdges(tx: Transaction, edges: FleetRows['edges']): Promise<void> {
  const { added, removed } = differences(edges, await tx.$queryRaw<{ id: string }[]>`SELECT id FROM edges`)
  await tx.$executeRaw`DELETE FROM edges WHERE id = ANY(${textArray(removed)})`
  await writeInBatches(
    added,
    (batch) => tx.$executeRaw`
      INSERT INTO edges (id, consumer_id, producer_id, position, content)
      SELECT * FROM json_to_recordset(${batch}) AS given(id text, consumer text, producer text, position int, content json)`,
  )
}

async function publishProblems(tx: Transaction, problems: FleetRows['problems']): Promise<void> {
  const { added, removed } = differences(problems, await tx.$queryRaw<{ id: string }[]>`SELECT id FROM problems`)
  await tx.$executeRaw`DELETE FROM problems WHERE id = ANY(${textArray(removed)})`
  await writeInBatches(
    added,
    (batch) => tx.$executeRaw`
      INSERT INTO problems (id, position, content)
      SELECT * FROM json_to_recordset(${batch}) AS given(id text, position int, content json)`,
  )
}

async function publishModuleRepos(tx: Transaction, repos: FleetRows['moduleRepos']): Promise<void> {
  await tx.$executeRaw`DELETE FROM module_repos WHERE digest <> ALL(${textArray(repos.map((repo) => repo.digest))})`
  const { added } = differences(repos, await tx.moduleRepo.findMany({ select: { id: true } }))
  await writeInBatches(
    added.map((repo) => ({ mayLackTags: false, ...repo, tags: undefined })),
    (batch) => tx.$executeRaw`
      INSERT INTO module_repos (id, kind, stale_because, may_lack_tags, digest)
      SELECT * FROM json_to_recordset(${batch}) AS given(id text, kind text, "staleBecause" text, "mayLackTags" boolean, digest text)`,
  )
  await writeInBatches(
    added.flatMap(({ id, tags }) => tags.map((content, position) => ({ id, position, content }))),
    (batch) => tx.$executeRaw`
      INSERT INTO module_tags (repo_id, position, content)
      SELECT * FROM json_to_recordset(${batch}) AS given(id text, position int, content json)`,
  )
}

function differences<Row extends { id: string }>(
  rows: Row[],
  stored: { id: string }[],
): { added: Row[]; removed: string[] } {
  const unmatched = new Set(stored.map(({ id }) => id))
  const added = rows.filter(({ id }) => !unmatched.delete(id))
  return { added, removed: [...unmatched] }
}
