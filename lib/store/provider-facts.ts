import { digest } from '@/lib/common/digest'
import type { ProviderFacts } from '@/lib/fleet/model'
import { textArray, writeInBatches } from './bulk'
import type { Transaction } from './client'

export async function loadProviderFacts(tx: Transaction): Promise<ProviderFacts[]> {
  const rows = await tx.$queryRaw<
    { content: ProviderFacts }[]
  >`SELECT content FROM providers ORDER BY source COLLATE "C"`
  return rows.map(({ content }) => content)
}

/** A given schema can be hundreds of kilobytes, so only the rows that differ are written. */
export async function publishProviderFacts(tx: Transaction, providers: readonly ProviderFacts[]): Promise<void> {
  const rows = providers.map((content) => ({
    source: content.source,
    digest: digest(JSON.stringify(content)),
    content,
  }))
  await tx.$executeRaw`DELETE FROM providers WHERE digest <> ALL(${textArray(rows.map((row) => row.digest))})`
  const kept = new Set(
    (await tx.$queryRaw<{ source: string }[]>`SELECT source FROM providers`).map(({ source }) => source),
  )
  await writeInBatches(
    rows.filter(({ source }) => !kept.has(source)),
    (batch) => tx.$executeRaw`
      INSERT INTO providers (source, digest, content)
      SELECT * FROM json_to_recordset(${batch}) AS given(source text, digest text, content json)`,
  )
}
