import { chunks } from '@/lib/common/collections'
import type { Fleet, Forecast } from '@/lib/fleet/model'
import type { Outline } from '@/lib/terraform/module/outline'
import { textArray, writeInBatches } from './bulk'
import type { Transaction } from './client'
import { Prisma } from './generated/client'

/** The documents that are named by their content. One that a process holds never has to be read again. */
export type Contents = Pick<Fleet, 'outlines' | 'forecasts'>

type Table = keyof Contents

const TABLES: Record<Table, Prisma.Sql> = { outlines: Prisma.sql`outlines`, forecasts: Prisma.sql`forecasts` }
const IDS_PER_QUERY = 1000

export const NO_CONTENTS: Contents = { outlines: new Map(), forecasts: new Map() }

export async function loadContents(tx: Transaction, held: Contents): Promise<Contents> {
  return {
    outlines: await loadTable<Outline>(tx, 'outlines', held.outlines),
    forecasts: await loadTable<Forecast>(tx, 'forecasts', held.forecasts),
  }
}

async function loadTable<Content>(
  tx: Transaction,
  table: Table,
  held: ReadonlyMap<string, Content>,
): Promise<Map<string, Content>> {
  const contents = new Map<string, Content>()
  const missing: string[] = []
  for (const { id } of await tx.$queryRaw<{ id: string }[]>`SELECT id FROM ${TABLES[table]}`) {
    const content = held.get(id)
    if (content) contents.set(id, content)
    else missing.push(id)
  }
  for (const ids of chunks(missing, IDS_PER_QUERY)) {
    const rows = await tx.$queryRaw<{ id: string; content: Content }[]>`
      SELECT id, content FROM ${TABLES[table]} WHERE id = ANY(${textArray(ids)})`
    for (const { id, content } of rows) contents.set(id, content)
  }
  return contents
}

export async function saveContents(tx: Transaction, contents: Contents, stored: Contents): Promise<void> {
  for (const table of ['outlines', 'forecasts'] as const) {
    // Workers that add the same documents at once would deadlock if each took its own order.
    const ids = [...contents[table].keys()].filter((id) => !stored[table].has(id)).sort()
    await writeInBatches(
      ids.map((id) => ({ id, content: contents[table].get(id) })),
      (batch) => tx.$executeRaw`
        INSERT INTO ${TABLES[table]} (id, content)
        SELECT * FROM json_to_recordset(${batch}) AS given(id text, content json)
        ON CONFLICT DO NOTHING`,
    )
  }
}

export async function deleteContents(tx: Transaction, unused: Record<Table, string[]>): Promise<void> {
  for (const table of ['outlines', 'forecasts'] as const) {
    if (unused[table].length > 0)
      await tx.$executeRaw`DELETE FROM ${TABLES[table]} WHERE id = ANY(${textArray(unused[table])})`
  }
}
