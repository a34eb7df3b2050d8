import { setImmediate } from 'node:timers/promises'
import { digest } from '@/lib/common/digest'
import { UserError } from '@/lib/common/errors'
import { catalogueRepo, subfoldersOffered, walkLinks } from '@/lib/fleet/catalogue'
import type { ModuleRepo, SourceStatus } from '@/lib/fleet/model'
import { READER_VERSION } from '@/lib/fleet/reader-version'
import type { CachedModuleRepo, CodeReading } from '@/lib/fleet/readings'
import type { ModuleRepository } from '@/lib/terraform/module/library'
import type { Outlines } from '@/lib/terraform/module/outline'
import type { Workbench } from './workbench'

/** The name of the source that stands for `modules.repos` in tfleet.yaml. */
export const MODULES_SOURCE = 'modules.repos'

/** Reads the subfolders at every tag, unless the earlier reading was of the same tags and subfolders. */
export async function readModuleRepo(
  bench: Workbench,
  repository: ModuleRepository,
  subfolders: Iterable<string>,
  earlier: CodeReading,
): Promise<CachedModuleRepo> {
  const sorted = [...subfolders].sort()
  const opened = repository.kind === 'registry' ? repository.tags.map((tag) => repository.open(tag)?.key) : null
  const identity = digest(
    JSON.stringify([READER_VERSION, repository.fingerprint, repository.staleBecause, sorted, opened]),
  )
  const before = earlier.moduleRepos.find(({ repo }) => repo.id === repository.id)
  if (before?.digest === identity && isSettled(before.repo, earlier.outlines)) return before
  for (;;) {
    await setImmediate()
    const repo = catalogueRepo(repository, sorted, bench.reader, before?.repo)
    if (repo) return { repo, digest: identity }
    if (!(await bench.fetchWanted())) bench.reader.forgetPending()
  }
}

/** Whether all that its tags call is fixed too: no branch, no version range, and nothing that could not be fetched. */
function isSettled({ tags }: ModuleRepo, outlines: Outlines): boolean {
  let settled = true
  walkLinks(
    tags.flatMap((tag) => Object.values(tag.outlines)),
    outlines,
    ({ repo, kind, refKind, ref, tag }) => {
      if (repo)
        settled &&=
          kind === 'registry'
            ? tag !== null && ref?.replace(/^=\s*/, '') === tag
            : refKind === 'tag' || refKind === 'commit'
    },
  )
  return settled
}

/** The module repos that tfleet.yaml names, whether or not a stack uses them. */
export async function readConfiguredModules(bench: Workbench, earlier: CodeReading): Promise<CodeReading> {
  const { catalogue, reader } = bench
  const [failure] = await catalogue.addConfigured()
  if (failure) throw new UserError(`Cannot read the module repo ${failure.source}: ${failure.reason}.`)
  const moduleRepos: CachedModuleRepo[] = []
  for (const repository of catalogue.configuredRepositories()) {
    await catalogue.download(repository, repository.tags)
    moduleRepos.push(await readModuleRepo(bench, repository, subfoldersOffered(repository), earlier))
  }
  return {
    folders: [],
    moduleRepos,
    outlines: new Map([...earlier.outlines, ...reader.outlines.outlines]),
    forecasts: new Map(),
  }
}

export function modulesStatus(readAt: string | null, error: string | null = null): SourceStatus {
  return { name: MODULES_SOURCE, kind: 'modules', readAt, error, commit: null, browseUrl: null, coverage: null }
}
