import { chunks, compareText, groupBy, required } from '@/lib/common/collections'
import { defaultPolicy, type Policy } from '@/lib/config/policy'
import type { CatalogueTag, Edge, Fleet, ModuleRepo, Problem, Stack } from '@/lib/fleet/model'
import { fromDocument, textArray } from './bulk'
import { type Database, readConsistently, type Transaction } from './client'
import { loadContents, NO_CONTENTS } from './contents'
import { loadProviderFacts } from './provider-facts'
import { LATEST_PUBLISHED } from './scans'

/** The fleet as a scan published it. */
export interface Snapshot {
  scanId: number
  scannedAt: string
  fleet: Fleet
  policy: Policy
  /** The stacks by their digest, so that the next snapshot reads only those that changed. */
  stacksByDigest: ReadonlyMap<string, Stack>
}

const STACKS_PER_QUERY = 500

export async function publishedScanId(db: Database): Promise<number | null> {
  return (await db.scan.findFirst({ ...LATEST_PUBLISHED, select: { id: true } }))?.id ?? null
}

/** Null until a scan has been published. */
export function loadSnapshot(db: Database, earlier: Snapshot | null = null): Promise<Snapshot | null> {
  return readConsistently(db, async (tx) => {
    const scan = await tx.scan.findFirst(LATEST_PUBLISHED)
    if (!scan) return null
    const stacksByDigest = await loadStacks(tx, earlier?.stacksByDigest ?? new Map())
    const stacks = [...stacksByDigest.values()].sort((a, b) => compareText(a.name, b.name))
    const problems = await tx.$queryRaw<{ content: Problem }[]>`SELECT content FROM problems ORDER BY position`
    const providers = await loadProviderFacts(tx)
    const fleet: Fleet = {
      stacks,
      edges: await loadEdges(tx, stacks),
      ...(await loadContents(tx, earlier?.fleet ?? NO_CONTENTS)),
      moduleRepos: await loadModuleRepos(tx),
      problems: problems.map(({ content }) => content),
      sources: fromDocument(scan.sources),
      ...(providers.length > 0 && { providers }),
    }
    return {
      scanId: scan.id,
      scannedAt: required(scan.finishedAt).toISOString(),
      fleet,
      // A setting that was added since the scan has its default.
      policy: { ...defaultPolicy(), ...fromDocument<Policy>(scan.policy) },
      stacksByDigest,
    }
  })
}

async function loadStacks(tx: Transaction, held: ReadonlyMap<string, Stack>): Promise<Map<string, Stack>> {
  const stacks = new Map<string, Stack>()
  const missing: string[] = []
  const published = await tx.$queryRaw<
    { id: string; digest: string }[]
  >`SELECT id, digest FROM stacks WHERE retired_at IS NULL`
  for (const { id, digest } of published) {
    const stack = held.get(digest)
    if (stack) stacks.set(digest, stack)
    else missing.push(id)
  }
  for (const ids of chunks(missing, STACKS_PER_QUERY)) {
    const rows = await tx.$queryRaw<{ digest: string; content: Stack }[]>`
      SELECT digest, content FROM stacks WHERE id = ANY(${textArray(ids)})`
    for (const { digest, content } of rows) stacks.set(digest, content)
  }
  return stacks
}

/** In the order of their consumers, as they were linked. */
async function loadEdges(tx: Transaction, stacks: Stack[]): Promise<Edge[]> {
  const rows = await tx.$queryRaw<{ content: Edge }[]>`SELECT content FROM edges ORDER BY position`
  const byConsumer = groupBy(
    rows.map(({ content }) => content),
    ({ consumer }) => consumer,
  )
  return stacks.flatMap(({ id }) => byConsumer.get(id) ?? [])
}

async function loadModuleRepos(tx: Transaction): Promise<ModuleRepo[]> {
  const repos = await tx.moduleRepo.findMany({
    include: { tags: { select: { content: true }, orderBy: { position: 'asc' } } },
  })
  return repos
    .map(({ id, kind, staleBecause, mayLackTags, tags }) => ({
      id,
      kind: fromDocument<ModuleRepo['kind']>(kind),
      staleBecause,
      ...(mayLackTags && { mayLackTags }),
      tags: tags.map(({ content }) => fromDocument<CatalogueTag>(content)),
    }))
    .sort((a, b) => compareText(a.id, b.id))
}
