import { cached } from '@/lib/common/collections'
import type { RemoteSource } from '@/lib/terraform/module-source'
import { withoutLogin } from '@/lib/terraform/source-location'

/** A question that reading a folder asked of its surroundings. While all answers stay the same, so does the result. */
export type Probe = `${CheckoutQuestion | 'module' | 'workspaces' | 'volatile'}:${string}`

/**
 * `file` is one file's content, and `files` that of all the files in a folder. `names` and `folders` are a folder's
 * listing. `absent` is a path that does not exist. `pins` and `ci` are the versions that are set for a folder.
 * `backends` is whether the repo declares any.
 */
export type CheckoutQuestion = 'file' | 'files' | 'names' | 'folders' | 'kind' | 'absent' | 'pins' | 'ci' | 'backends'

export function splitProbe(probe: Probe): [question: string, subject: string] {
  const separator = probe.indexOf(':')
  return [probe.slice(0, separator), probe.slice(separator + 1)]
}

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

export function isModuleProbe(probe: Probe): boolean {
  return probe.startsWith('module:')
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
