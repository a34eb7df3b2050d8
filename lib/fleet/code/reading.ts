import { posix } from 'node:path'
import { cached } from '@/lib/common/collections'
import type { PathSettings } from '@/lib/config/path-settings'
import { resolvePath } from '@/lib/terraform/file-tree'
import { isPending, isRemote, type ModuleLink, type ModuleNode } from '@/lib/terraform/module/tree'
import type { FileProblem, StackCode } from '../model'
import type { FoundInputs } from '../suggest/types'
import { type PatternUse, patternUses } from './file-patterns'
import type { RepoContext } from './repo-context'
import { distinctProblems } from './stack-problems'
import { moduleProbe, type Probe } from './trace'
import type { Folder } from './folder'

/** What a Terragrunt file has: code to run; only includes or dependencies; or only settings, as a parent does. */
export type UnitContent = 'code' | 'links' | 'settings'

/** What one folder holds, judged without looking at the others. `selectStacks` then compares them. */
export interface FolderReading {
  path: string
  stacks: StackCode[]
  /** Whether its stacks stand even if another stack uses the folder as a module. */
  standsAlone: boolean
  unitContent: UnitContent | null
  /** Folders that its stacks use as modules, and Terragrunt files that they include or copy. */
  uses: string[]
  /** Faults in a folder that gave no stack, which may be why it gave none. */
  problems: FileProblem[]
  /** Faults that can change no answer, such as a broken CODEOWNERS. */
  harmless?: FileProblem[]
  /** Only all the folders together tell whether a pattern of tfleet.yaml matches nothing. */
  patterns?: StackPatterns[]
  /** What the repo offers for the inputs that its stacks lack. */
  foundInputs?: FoundInputs[]
  unusedSettings?: UnusedSetting[]
}

/** A line that is meant for some stack and reaches none. */
export type UnusedSetting = FileProblem & { remedy: string }

export interface StackPatterns extends Pick<StackCode, 'path' | 'variant'> {
  uses: PatternUse[]
  /** Where a variable that nothing sets decides something. Looked for only if `var_files` lacks a match here. */
  unsetUse: FileProblem | null
}

interface Footprint {
  probes: Set<Probe>
  folders: Set<string>
}

const footprints = new WeakMap<ModuleNode, Footprint>()

/** Collects a folder's reading, and notes what the cached module trees behind it depend on. */
export class ReadingInProgress {
  readonly reading: FolderReading
  /** A module that it needs has not been fetched yet. */
  pending = false
  /** The environment variables that `get_env()` did not find, with the defaults that it took. */
  readonly envDefaults = new Map<string, string>()

  constructor(
    private readonly repo: RepoContext,
    path: string,
    /** The settings of the folder, and of the units that it generates, for this reading. */
    readonly settingsAt: (directory: string) => PathSettings,
  ) {
    this.reading = { path, stacks: [], standsAlone: false, unitContent: null, uses: [], problems: [] }
  }

  /**
   * @param harmless faults that were met, but decide nothing
   * @param findUnsetUse see `StackPatterns`
   */
  addStack(folder: Folder, stack: StackCode, harmless: FileProblem[], findUnsetUse: () => FileProblem | null): void {
    const { reading } = this
    const { path, variant } = stack
    reading.stacks.push({ ...stack, problems: distinctProblems(stack.problems) })
    const allHarmless = [...(reading.harmless ?? []), ...harmless, ...this.repo.owners.problems]
    if (allHarmless.length > 0) reading.harmless = distinctProblems(allHarmless)

    const uses = patternUses(folder)
    if (uses.length === 0) return
    const lacksFile = uses.some(({ setting, hasMatch }) => setting === 'var_files' && !hasMatch)
    reading.patterns ??= []
    reading.patterns.push({ path, variant, uses, unsetUse: lacksFile ? findUnsetUse() : null })
  }

  noteCalls(node: ModuleNode): void {
    this.pending ||= node.pending
    this.note(this.footprintOf(node))
  }

  noteLink(link: ModuleLink, from: string): void {
    this.pending ||= isPending(link)
    const footprint: Footprint = { probes: new Set(), folders: new Set() }
    this.addLink(footprint, link, from)
    this.note(footprint)
  }

  private note({ probes, folders }: Footprint): void {
    for (const probe of probes) this.repo.tracer.record(probe)
    for (const folder of folders)
      if (folder !== this.reading.path && !this.reading.uses.includes(folder)) this.reading.uses.push(folder)
  }

  private footprintOf(node: ModuleNode): Footprint {
    return cached(footprints, node, () => {
      const footprint: Footprint = { probes: new Set(), folders: new Set() }
      const from = node.package.key.startsWith(this.repo.package.key) ? node.directory : null
      if (from !== null) for (const folder of node.templates?.folders ?? []) footprint.probes.add(`files:${folder}`)
      for (const link of [...node.calls.values(), ...(node.forTofu?.calls.values() ?? [])])
        this.addLink(footprint, link, from)
      return footprint
    })
  }

  /** @param from the calling folder, if it lies in the live repo */
  private addLink({ probes, folders }: Footprint, { source, node }: ModuleLink, from: string | null): void {
    if (isRemote(source)) probes.add(moduleProbe(source))
    const folder =
      source?.kind === 'local' && from !== null ? resolvePath(from, posix.join(source.url, source.subdir ?? '')) : null
    if (folder !== null) {
      probes.add(`files:${folder}`)
      folders.add(folder)
    }
    const below = node && this.footprintOf(node)
    below?.probes.forEach((probe) => probes.add(probe))
    below?.folders.forEach((path) => folders.add(path))
  }
}
