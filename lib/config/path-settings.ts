import type { RepoSource } from './config'
import { matchesAny } from './globs'
import type { PathSettings } from './schema'

/** The repo's own settings, then those of each `paths` entry that matches, the later winning. */
export function settingsFor(repo: RepoSource, path: string): PathSettings {
  return repo.paths
    .filter(({ match }) => matchesAny(match, path))
    .reduce<PathSettings>(
      (earlier, later) => ({
        env: { ...earlier.env, ...later.env },
        vars: { ...earlier.vars, ...later.vars },
        var_files: [...earlier.var_files, ...later.var_files],
        backend_files: later.backend_files.length > 0 ? later.backend_files : earlier.backend_files,
        workspaces: later.workspaces.length > 0 ? later.workspaces : earlier.workspaces,
        version: later.version ?? earlier.version,
        backend: later.backend ? { ...earlier.backend, ...later.backend } : earlier.backend,
      }),
      repo,
    )
}
