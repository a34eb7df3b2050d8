import type { FileTree } from '../file-tree'
import type { RemoteSource } from '../module-source'

export interface ModuleTag {
  name: string
  /** Null for a registry version, which is not a commit. */
  commit: string | null
  date: string | null
}

/** One revision of a module repo. */
export interface ModulePackage {
  /** Equal for equal content. */
  key: string
  tree: FileTree
  /** The folder that a source without `//subdir` names. */
  root: string
}

export interface ModuleRepository {
  id: string
  kind: 'git' | 'registry'
  /** In version order. */
  tags: readonly ModuleTag[]
  /** Changes when a tag is added, moved or deleted. */
  fingerprint: string
  /** Set when the remote could not be reached and a cached copy is being read. */
  staleBecause: string | null
  /** It is a local clone that has only a part of the remote's history. */
  mayLackTags?: boolean
  /** Null for a registry version that was not downloaded, and for a tag whose files a partial clone lacks. */
  open(tag: ModuleTag): ModulePackage | null
}

export type RefKind = 'tag' | 'commit' | 'branch' | 'default-branch' | 'missing'

export type ModuleResolution =
  | { kind: 'found'; repository: ModuleRepository; package: ModulePackage; refKind: RefKind; tag: string | null }
  /** `repository` is set when it was read but lacks the ref. */
  | { kind: 'unavailable'; reason: string; repository?: ModuleRepository }
  /** Not fetched yet. The scan fetches it and reads again. */
  | { kind: 'pending' }

export interface ModuleLibrary {
  resolve(source: RemoteSource): ModuleResolution
}
