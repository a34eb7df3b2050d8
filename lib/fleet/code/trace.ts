import { cached } from '@/lib/common/collections'
import { childPath, type FileContent, type FileTree, parentPath, ROOT } from '@/lib/terraform/file-tree'
import type { RemoteSource } from '@/lib/terraform/module-source'
import { withoutLogin } from '@/lib/terraform/source-location'

/** A question that reading a folder asked of its surroundings. While all answers stay the same, so does the result. */
export type Probe = `${StoredQuestion | ExactQuestion}:${string}`

type StoredQuestion = 'files' | 'folders' | 'kind' | 'module' | 'workspaces' | 'ci' | 'volatile'
/** Where `files` stands for all the files in a folder, these stand for one file's content, their names, and the pins among them. */
type ExactQuestion = 'file' | 'names' | 'pins'

/** `stored` probes are kept with a reading for the next scan. `exact` ones compare two revisions, and stay in memory. */
export type Tracing = 'stored' | 'exact' | 'none'

/** Never gives the same answer twice, so the folder is read on every scan. */
export const VOLATILE: Probe = 'volatile:'

const moduleProbes = new WeakMap<RemoteSource, Probe>()

/** Probes are stored, and credentials must not be. */
export function moduleProbe(source: RemoteSource): Probe {
  return cached(moduleProbes, source, (): Probe => {
    const urls = source.kind === 'git' ? [source.url, source.cloneUrl] : [source.url]
    return urls.every((url) => withoutLogin(url) === url) ? `module:${JSON.stringify(source)}` : VOLATILE
  })
}

export interface Traced<Result> {
  result: Result
  probes: ReadonlySet<Probe>
}

/** Records the probes of the work in progress, including those behind a cached value. */
export class Tracer {
  private current = new Set<Probe>()

  record(probe: Probe): void {
    this.current.add(probe)
  }

  trace<Result>(work: () => Result): Traced<Result> {
    const outer = this.current
    const probes = new Set<Probe>()
    this.current = probes
    try {
      return { result: work(), probes }
    } finally {
      this.current = outer
    }
  }

  memoise<Result>(compute: (key: string) => Result): (key: string) => Result {
    const cache = new Map<string, Traced<Result>>()
    return (key) => {
      const known = cache.get(key) ?? this.trace(() => compute(key))
      cache.set(key, known)
      for (const probe of known.probes) this.record(probe)
      return known.result
    }
  }
}

export class TracedTree implements FileTree {
  constructor(
    private readonly tree: FileTree,
    private readonly tracer: Tracer,
    private readonly isExact = false,
  ) {}

  files(directory: string): readonly string[] {
    this.ask(this.isExact ? 'names' : 'files', directory)
    return this.tree.files(directory)
  }

  directories(directory: string): readonly string[] {
    this.ask('folders', directory)
    return this.tree.directories(directory)
  }

  kind(path: string): ReturnType<FileTree['kind']> {
    this.ask('kind', path)
    return this.tree.kind(path)
  }

  read(path: string): FileContent {
    if (this.isExact) this.ask('file', path)
    else this.ask('files', parentPath(path))
    return this.tree.read(path)
  }

  fingerprint(directory: string): string {
    this.ask('files', directory)
    return this.tree.fingerprint(directory)
  }

  /**
   * A path that does not exist may be a secret, as in `fileexists(var.key) ? file(var.key) : var.key`. Probes are
   * stored, so they watch the folder in which it would appear instead.
   */
  private ask(question: 'files' | 'folders' | 'kind' | 'file' | 'names', path: string): void {
    if (this.isExact || this.tree.kind(path)) return this.tracer.record(`${question}:${path}`)
    let folder = ROOT
    for (const name of path.split('/')) {
      if (this.tree.kind(childPath(folder, name)) !== 'directory') break
      folder = childPath(folder, name)
    }
    this.tracer.record(`files:${folder}`)
    this.tracer.record(`folders:${folder}`)
  }
}
