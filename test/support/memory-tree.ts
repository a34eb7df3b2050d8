import { cached } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { baseName, childPath, type FileTree, parentPath, ROOT } from '@/lib/terraform/file-tree'

interface Folder {
  files: Set<string>
  directories: Set<string>
}

/** A repo held in memory: paths relative to its root, and their text. */
export function memoryTree(files: Record<string, string>): FileTree {
  const texts = new Map(Object.entries(files))
  const folders = new Map<string, Folder>()
  const folderAt = (path: string): Folder => cached(folders, path, () => ({ files: new Set(), directories: new Set() }))

  folderAt(ROOT)
  for (const path of texts.keys()) {
    folderAt(parentPath(path)).files.add(baseName(path))
    for (let directory = parentPath(path); directory !== ROOT; directory = parentPath(directory)) {
      folderAt(parentPath(directory)).directories.add(baseName(directory))
    }
  }
  const filesIn = (directory: string): string[] => [...(folders.get(directory)?.files ?? [])].sort()

  return {
    files: filesIn,
    directories: (directory) => [...(folders.get(directory)?.directories ?? [])].sort(),
    kind(path) {
      if (texts.has(path)) return 'file'
      return folders.has(path) ? 'directory' : null
    },
    read(path) {
      const text = texts.get(path)
      return text === undefined ? { problem: 'the file does not exist' } : { text }
    },
    fingerprint: (directory) =>
      digest(JSON.stringify(filesIn(directory).map((name) => [name, texts.get(childPath(directory, name))]))),
  }
}
