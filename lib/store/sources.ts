import type { SourceStatus } from '@/lib/fleet/model'
import { asDocument, fromDocument } from './bulk'
import type { Database, Transaction } from './client'

export async function addSources(tx: Transaction, sources: SourceStatus[]): Promise<void> {
  await tx.source.createMany({ data: sources.map(({ name }) => ({ name })), skipDuplicates: true })
}

export async function saveCodeStatus(
  tx: Transaction,
  { name, readAt, commit, browseUrl }: SourceStatus,
): Promise<void> {
  await tx.source.update({ where: { name }, data: { readAt, commit, browseUrl } })
}

/** A bucket counts as read only when every listed object has been tried, which the last task sees. */
export async function saveListingStatus(tx: Transaction, { name, readAt, coverage }: SourceStatus): Promise<void> {
  await tx.source.update({ where: { name }, data: { listedAt: readAt, coverage: asDocument(coverage ?? {}) } })
}

/** How each of a scan's sources fared. One that failed is described as it was when it was last read. */
export async function statusesOf(
  db: Database,
  ordered: SourceStatus[],
  errors: ReadonlyMap<string, string>,
): Promise<SourceStatus[]> {
  const stored = new Map((await db.source.findMany()).map((source) => [source.name, source]))
  return ordered.map((status) => {
    const source = stored.get(status.name)
    const error = errors.get(status.name) ?? null
    const readAt = status.kind === 'bucket' && !error ? source?.listedAt : source?.readAt
    return {
      ...status,
      readAt: readAt?.toISOString() ?? null,
      error,
      commit: source?.commit ?? null,
      browseUrl: source?.browseUrl ?? null,
      coverage: status.coverage && fromDocument(source?.coverage ?? status.coverage),
    }
  })
}

/** What was read from any other source goes. The history of its stacks stays. */
export async function keepOnlySources(tx: Transaction, sources: SourceStatus[]): Promise<void> {
  const readBuckets = sources.filter(({ kind, error }) => kind === 'bucket' && !error)
  for (const { name, readAt } of readBuckets) await tx.source.updateMany({ where: { name }, data: { readAt } })
  await tx.source.deleteMany({ where: { name: { notIn: sources.map(({ name }) => name) } } })
}
