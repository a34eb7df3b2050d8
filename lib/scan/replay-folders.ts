import { realpathSync } from 'node:fs'
import { parse, relative, sep } from 'node:path'
import type { ModuleSettings } from '@/lib/config/config'
import { replayRoots, type RootComparison, type RootModule, type RootReplay } from '@/lib/moves/compare-roots'
import { folderTree } from '@/lib/sources/folder-tree'
import { gitTopLevel } from '@/lib/sources/live-repo'
import { ROOT } from '@/lib/terraform/file-tree'
import { Workbench } from './workbench'

export type FolderComparison = Pick<RootComparison, 'state' | 'using'> & { from: string; to: string }

/** Replays two root modules on disk, fetching the modules that they call. */
export async function replayFolders(
  { from, to, ...rest }: FolderComparison,
  modules: ModuleSettings,
  cacheDirectory: string,
): Promise<RootReplay> {
  const roots = { from: rootModuleAt(from), to: rootModuleAt(to) }
  const bench = await Workbench.open({ repos: [], modules }, cacheDirectory)
  try {
    for (;;) {
      const result = replayRoots({ ...rest, ...roots, library: bench.catalogue })
      if (!result.pending || !(await bench.fetchWanted())) return result
    }
  } finally {
    await bench.close()
  }
}

/** A root module may call `../modules/x`, so the tree is its whole repo or, outside one, the whole disk. */
function rootModuleAt(folder: string): RootModule {
  // Refuses a missing folder by the name that the user gave.
  folderTree(folder)
  const path = realpathSync.native(folder)
  const top = gitTopLevel(path) ?? parse(path).root
  return { tree: folderTree(top), directory: relative(top, path).split(sep).join('/') || ROOT }
}
