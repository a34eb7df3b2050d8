import { WorkspaceIndex } from '@/lib/fleet/code/workspace-index'
import { afterScan, type CodeReading } from '@/lib/fleet/readings'
import { readRepo, type RepoResult } from '@/lib/scan/read-repo'
import { Workbench } from '@/lib/scan/workbench'
import { BUCKET, loadConfig } from './fleet'
import { temporaryDirectory } from './temporary'

/** Reads the first repo of a tfleet.yaml as a scan into the database does. `keys` is the listing of the bucket. */
export async function readFirstRepo(file: string, earlier: CodeReading, keys: string[] = []): Promise<RepoResult> {
  const config = loadConfig(file)
  const [source] = config.repos
  if (!source) throw new Error(`${file} names no repo`)
  const workspaces = new WorkspaceIndex(keys.map((key) => ({ bucket: BUCKET, key })))
  const bench = await Workbench.open(config, temporaryDirectory())
  try {
    return await readRepo(bench, { source, workspaces, earlier: afterScan(earlier), onProgress: () => {} })
  } finally {
    await bench.close()
  }
}

/** All of a fleet or a reading, maps included. */
export function asJson(data: unknown): string {
  return JSON.stringify(data, (_, value) => (value instanceof Map || value instanceof Set ? [...value] : value))
}
