import { randomUUID } from 'node:crypto'
import { cached } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import type { RepoSource } from '@/lib/config/config'
import type { FileTree } from '@/lib/terraform/file-tree'
import type { ModuleLibrary, ModuleResolution } from '@/lib/terraform/module/library'
import type { RemoteSource } from '@/lib/terraform/module-source'
import { READER_VERSION } from '../reader-version'
import { ciIn, type RepoCheckout } from './repo-context'
import type { Probe } from './trace'
import type { WorkspaceIndex } from './workspace-index'

/** Answers stored probes afresh, without parsing any Terraform or Terragrunt file, to tell whether a stored reading still holds. */
export class Freshness {
  private readonly answers = new Map<Probe, string>()
  private readonly tree: FileTree
  private readonly settings: string

  constructor(
    source: RepoSource,
    private readonly checkout: RepoCheckout,
    private readonly library: ModuleLibrary,
    private readonly workspaces: WorkspaceIndex,
  ) {
    const { tree, topName, prefix, remoteUrl } = checkout
    this.tree = tree
    this.settings = digest(JSON.stringify([READER_VERSION, source, topName, prefix, remoteUrl]))
  }

  /** Makes the library notice the modules behind the probes, so that they can be fetched before `digestOf`. */
  request(probes: Iterable<Probe>): void {
    for (const probe of probes) if (probe.startsWith('module:')) this.answer(probe)
  }

  digestOf(probes: readonly Probe[]): string {
    const answers = probes.map((probe) => cached(this.answers, probe, () => this.answer(probe)))
    return digest(`${this.settings}\n${answers.join('\n')}`)
  }

  private answer(probe: Probe): string {
    const separator = probe.indexOf(':')
    const subject = probe.slice(separator + 1)
    switch (probe.slice(0, separator)) {
      case 'files':
        return this.tree.fingerprint(subject)
      case 'folders':
        return digest(this.tree.directories(subject).join('/'))
      case 'kind':
        return this.tree.kind(subject) ?? ''
      case 'ci':
        return digest(JSON.stringify(ciIn(this.checkout).of(subject)))
      case 'workspaces':
        return this.workspaces.workspacesOf(...(JSON.parse(subject) as [string, string, string])).join('/')
      case 'module':
        return describeResolution(this.library.resolve(JSON.parse(subject) as RemoteSource))
      default:
        return randomUUID()
    }
  }
}

/** Changes when the source comes to other content, or any tag of its repo is added, moved or deleted. */
export function describeResolution(resolution: ModuleResolution): string {
  if (resolution.kind !== 'found') return resolution.kind === 'pending' ? 'pending' : resolution.reason
  return `${resolution.package.key} ${resolution.refKind} ${resolution.repository.fingerprint}`
}
