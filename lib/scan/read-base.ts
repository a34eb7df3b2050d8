import { structuredPatch } from 'diff'
import { cached, unique } from '@/lib/common/collections'
import type { RepoSource } from '@/lib/config/config'
import type { ChangedLine, RepoChange } from '@/lib/fleet/change'
import { probesOf, type RepoCheckout } from '@/lib/fleet/code/checkout-probes'
import { codeFolders } from '@/lib/fleet/code/code-folders'
import { RepoContext } from '@/lib/fleet/code/repo-context'
import { touchedStacks } from '@/lib/fleet/code/touched'
import { type Probe, splitProbe } from '@/lib/fleet/code/trace'
import type { WorkspaceIndex } from '@/lib/fleet/code/workspace-index'
import type { CachedFolder, CodeReading } from '@/lib/fleet/readings'
import { BaseTree } from '@/lib/sources/base-tree'
import type { BaseRevision } from '@/lib/sources/git/base-revision'
import type { LiveRepo } from '@/lib/sources/live-repo'
import type { FileTree } from '@/lib/terraform/file-tree'
import { readFolders } from './read-repo'
import type { Workbench } from './workbench'

const MAX_DIFF_EDITS = 5_000

/** A repo to compare with a commit. */
export interface BaseOfRepo {
  revision: BaseRevision
  /** Its entry in the tfleet.yaml of that commit. */
  source: RepoSource
}

export interface BaseResult {
  reading: CodeReading
  change: RepoChange
  touched: Map<string, string[]>
  /** How many folders had to be parsed. */
  parsed: number
}

interface WorkingTree {
  source: RepoSource
  reading: CodeReading
  workspaces: WorkspaceIndex
}

/** Reads a repo as it was at a commit. A folder keeps its reading of the working tree unless that met a change. */
export async function readBase(bench: Workbench, base: BaseOfRepo, working: WorkingTree): Promise<BaseResult> {
  const { revision, source } = base
  const live = await bench.openRepo(working.source)
  const [committed, differences] = await Promise.all([revision.tree(live.prefix), revision.differences(live.prefix)])
  const tree = new BaseTree(live.tree, committed, differences)
  const linesOf = (file: string): ChangedLine[] => changedLines(committed, live.tree, file)
  const lines = new Map<string, ChangedLine[]>()
  const change: RepoChange = {
    name: source.name,
    commit: revision.commit,
    files: tree.changed,
    linesOf: (file) => cached(lines, file, () => linesOf(file)),
  }
  const hasSameSettings = JSON.stringify(source) === JSON.stringify(working.source)
  if (hasSameSettings && tree.changed.size === 0)
    return { reading: working.reading, change, touched: new Map(), parsed: 0 }

  const checkout: RepoCheckout = { ...live, tree, revision: revision.commit }
  const comparison = new ProbeComparison(live, checkout, tree)
  const now = new Map(working.reading.folders.map((folder) => [folder.reading.path, folder]))
  const paths = codeFolders(tree, source.exclude)
  const isReusable = (path: string): boolean =>
    hasSameSettings && !!now.get(path)?.probes.every((probe) => comparison.holds(probe))
  const context = new RepoContext(source, checkout, bench.reader, working.workspaces, {
    isTraced: true,
    suggests: false,
  })
  const reread = await readFolders(
    bench,
    context,
    paths.filter((path) => !isReusable(path)),
  )
  const before = new Map(paths.map((path) => [path, reread.get(path) ?? now.get(path)]))

  const touched = unique([...paths, ...now.keys()]).flatMap((path) => {
    const [old, current] = [before.get(path), now.get(path)]
    if (old === current) return []
    const files = unique([old, current].flatMap((folder) => comparison.changesMetBy(folder)))
    return [...touchedStacks(old?.reading.stacks ?? [], current?.reading.stacks ?? [], files)]
  })
  const reading: CodeReading = {
    folders: [...before.values()].flatMap((folder) => folder ?? []),
    moduleRepos: working.reading.moduleRepos,
    outlines: new Map([...working.reading.outlines, ...bench.reader.outlines.outlines]),
    forecasts: new Map([...working.reading.forecasts, ...bench.reader.forecaster.forecasts]),
  }
  return { reading, change, touched: new Map(touched), parsed: reread.size }
}

/** Asks both revisions the questions that a reading asked of one. */
class ProbeComparison {
  private readonly answers = new Map<Probe, boolean>()

  constructor(
    private readonly live: LiveRepo,
    private readonly checkout: RepoCheckout,
    private readonly base: BaseTree,
  ) {}

  holds(probe: Probe): boolean {
    return cached(this.answers, probe, () => this.compare(probe))
  }

  changesMetBy(folder: CachedFolder | undefined): string[] {
    return (folder?.probes ?? []).flatMap((probe) => this.changesBehind(probe))
  }

  private changesBehind(probe: Probe): readonly string[] {
    const [question, subject] = splitProbe(probe)
    if (question === 'files') return this.base.changesIn(subject)
    const changed = question === 'file' ? this.base.changeAt(subject) : undefined
    return changed === undefined ? [] : [changed]
  }

  /** Git knows which files differ. Modules and workspaces are the same for both revisions, and have no answer here. */
  private compare(probe: Probe): boolean {
    if (/^files?:/.test(probe)) return this.changesBehind(probe).length === 0
    return probesOf(this.checkout).answer(probe) === probesOf(this.live).answer(probe)
  }
}

function changedLines(before: FileTree, after: FileTree, file: string): ChangedLine[] {
  const [old = '', current = ''] = [before, after].map((tree) => tree.read(file).text?.replaceAll('\r\n', '\n'))
  const patch = structuredPatch(file, file, old, current, '', '', { context: 0, maxEditLength: MAX_DIFF_EDITS })
  const lastLine = current.trimEnd().split('\n').length
  return (patch?.hunks ?? []).flatMap(({ newStart, lines }) => {
    let next = newStart
    return lines.flatMap((text): ChangedLine[] => {
      if (text.startsWith('+')) return [{ line: next++, text: text.slice(1), isRemoved: false }]
      const line = Math.max(1, Math.min(newStart, lastLine))
      return text.startsWith('-') ? [{ line, text: text.slice(1), isRemoved: true }] : []
    })
  })
}
