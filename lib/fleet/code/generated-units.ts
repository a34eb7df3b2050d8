import { matchesAny } from '@/lib/config/globs'
import { childPath, type FileTree, MountedTree, parentPath, resolvePath } from '@/lib/terraform/file-tree'
import { parseFile } from '@/lib/terraform/module/files'
import { isRemote } from '@/lib/terraform/module/tree'
import { STACK_FILE, TERRAGRUNT_JSON, unitFileIn } from '@/lib/terragrunt/context'
import { GeneratedTree, originOf } from '@/lib/terragrunt/generated-tree'
import { type Inheritance, readStackFile, type StackEntry } from '@/lib/terragrunt/stack-file'
import type { Place } from '../model'
import type { ReadingInProgress } from './reading'
import type { RepoContext } from './repo-context'
import type { UnitSite } from './unit-site'
import { contextFor, readUnitFolder } from './unit-stack'

const MAX_STACK_DEPTH = 10
const MAX_GENERATED_UNITS = 20_000

interface Expansion {
  repo: RepoContext
  progress: ReadingInProgress
  visited: number
}

/** Reads the units that `terragrunt stack generate` would write for a stack file, without writing them. */
export function readStackFolder(repo: RepoContext, directory: string, progress: ReadingInProgress): void {
  expand({ repo, progress, visited: 0 }, repo.tree, childPath(directory, STACK_FILE), {}, 0)
}

function siteIn(
  { repo, progress }: Expansion,
  tree: FileTree,
  directory: string,
): Omit<UnitSite, 'file' | 'declaredAt'> {
  return {
    repo,
    directory,
    settings: progress.settingsAt(directory),
    mount: new MountedTree(tree, repo.mount.root),
    package: { ...repo.package, key: `${repo.package.key}\n${directory}`, tree },
    parse(path) {
      const [origin, originalPath] = originOf(tree, path)
      return origin === repo.tree ? repo.parse(originalPath) : parseFile(path, tree.read(path), TERRAGRUNT_JSON)
    },
  }
}

function expand(expansion: Expansion, tree: FileTree, file: string, inherited: Inheritance, depth: number): void {
  const { repo, progress } = expansion
  const { problems } = progress.reading
  for (const entry of readStackFile(contextFor(siteIn(expansion, tree, parentPath(file)), problems), file, inherited)) {
    const declaredAt = editablePlace(repo, tree, entry)
    const report = (message: string): void =>
      void problems.push({ ...declaredAt, message: `${entry.directory}: ${message}` })
    if (depth >= MAX_STACK_DEPTH) return report(`stack files nest deeper than the limit of ${MAX_STACK_DEPTH}`)
    if (++expansion.visited > MAX_GENERATED_UNITS)
      return report(`the stack generates more than the limit of ${MAX_GENERATED_UNITS} units`)
    if (matchesAny(repo.source.exclude, entry.directory)) continue
    const template = templateOf(expansion, tree, file, entry)
    if (typeof template === 'string') {
      report(`its template could not be read: ${template}`)
      continue
    }
    const generated = new GeneratedTree(tree, entry.directory, template)
    const wanted =
      entry.kind === 'unit' ? unitFileIn(generated, entry.directory) : childPath(entry.directory, STACK_FILE)
    if (wanted === null || !generated.kind(wanted)) {
      report(`its template has no ${entry.kind} file`)
      continue
    }
    const [origin, original] = originOf(generated, wanted)
    if (origin === repo.tree) progress.reading.uses.push(original)
    if (entry.kind === 'stack') expand(expansion, generated, wanted, entry, depth + 1)
    else
      readUnitFolder(
        { ...siteIn(expansion, generated, entry.directory), file: wanted, inherited: entry, declaredAt },
        progress,
      )
  }
}

function editablePlace(repo: RepoContext, tree: FileTree, { file, line }: Place): Place {
  const [origin, path] = originOf(tree, file)
  return { file: origin === repo.tree ? path : file, line }
}

/** The template's folder, or why it cannot be read. */
function templateOf(
  { repo, progress }: Expansion,
  tree: FileTree,
  stackFile: string,
  { source }: StackEntry,
): { tree: FileTree; directory: string } | string {
  if (source.kind === 'local') {
    // A stack file that was itself copied may count from its template or from its copy, as Terragrunt 1.1 and 1.0 do.
    const copy: [FileTree, string] = [tree, parentPath(stackFile)]
    const candidates = [originOf(...copy), copy].flatMap(([within, from]) => {
      const directory = resolvePath(from, `${source.url}/${source.subdir ?? ''}`)
      return directory === null || source.url.startsWith('/') ? [] : [{ tree: within, directory }]
    })
    if (candidates.length === 0) return 'it lies outside the scanned repo'
    return candidates.find((found) => found.tree.kind(found.directory) === 'directory') ?? 'its folder does not exist'
  }
  if (source.kind === 'other' && !source.location) return 'its source does not parse'
  if (!isRemote(source)) return 'tfleet reads only local, git and registry sources'
  const resolution = repo.modules.library.resolve(source)
  progress.noteLink({ source, resolution, node: null, problem: null }, '.')
  if (resolution.kind !== 'found') return resolution.kind === 'pending' ? 'it was not fetched' : resolution.reason
  const directory = resolvePath(resolution.package.root, source.subdir ?? '.')
  return directory === null ? 'it lies outside its repo' : { tree: resolution.package.tree, directory }
}
