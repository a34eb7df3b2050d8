import { compareText } from '@/lib/common/collections'
import type { CachedFolder, CachedModuleRepo, CodeReading } from '@/lib/fleet/readings'
import { readInPages, textArray, writeInBatches } from './bulk'
import type { Database, Transaction } from './client'
import { type Contents, saveContents } from './contents'

/** What the source held when it was last read. */
export async function loadCodeReading(db: Database, source: string, contents: Contents): Promise<CodeReading> {
  const folders = await readInPages<CachedFolder>(
    (take, last) => db.$queryRaw`
      SELECT reading, probes, digest FROM code_folders
      WHERE source = ${source} AND path > ${last?.reading.path ?? ''} ORDER BY path LIMIT ${take}`,
  )
  const moduleRepos = await db.$queryRaw<
    CachedModuleRepo[]
  >`SELECT repo, digest FROM catalogues WHERE source = ${source}`
  // The database's collation must not decide the order of anything.
  folders.sort((a, b) => compareText(a.reading.path, b.reading.path))
  return { folders, moduleRepos, ...contents }
}

/** Writes only what differs. A folder or catalogue that was not read again is the very object that `earlier` holds. */
export async function saveCodeReading(
  tx: Transaction,
  source: string,
  reading: CodeReading,
  earlier: CodeReading,
): Promise<void> {
  await saveContents(tx, reading, earlier)

  const folders = changesOf(reading.folders, earlier.folders)
  const stalePaths = folders.stale.map((folder) => folder.reading.path)
  await tx.$executeRaw`DELETE FROM code_folders WHERE source = ${source} AND path = ANY(${textArray(stalePaths)})`
  await writeInBatches(
    folders.fresh.map((folder) => ({ path: folder.reading.path, ...folder })),
    (batch) => tx.$executeRaw`
      INSERT INTO code_folders (source, path, digest, probes, reading)
      SELECT ${source}, * FROM json_to_recordset(${batch}) AS given(path text, digest text, probes json, reading json)`,
  )

  const catalogues = changesOf(reading.moduleRepos, earlier.moduleRepos)
  const staleIds = catalogues.stale.map(({ repo }) => repo.id)
  await tx.$executeRaw`DELETE FROM catalogues WHERE source = ${source} AND repo_id = ANY(${textArray(staleIds)})`
  await writeInBatches(
    catalogues.fresh.map((catalogue) => ({ id: catalogue.repo.id, ...catalogue })),
    (batch) => tx.$executeRaw`
      INSERT INTO catalogues (source, repo_id, digest, repo)
      SELECT ${source}, * FROM json_to_recordset(${batch}) AS given(id text, digest text, repo json)`,
  )
}

function changesOf<Item>(now: Item[], before: Item[]): { fresh: Item[]; stale: Item[] } {
  const [inNow, inBefore] = [new Set(now), new Set(before)]
  return { fresh: now.filter((item) => !inBefore.has(item)), stale: before.filter((item) => !inNow.has(item)) }
}
