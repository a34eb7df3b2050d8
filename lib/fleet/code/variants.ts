import { posix } from 'node:path'
import { unique } from '@/lib/common/collections'
import { Budget } from '@/lib/hcl/scope'
import { faultsOf, type HclObject, memberOf, type Value } from '@/lib/hcl/values'
import { parentPath } from '@/lib/terraform/file-tree'
import { isModuleFile } from '@/lib/terraform/module/files'
import { readSettingsFile } from '@/lib/terraform/module/variable-files'
import { DEFAULT_WORKSPACE, DEFAULT_WORKSPACE_PREFIX, locatingArguments } from '@/lib/terraform/state/location'
import { type FileProblem, problemOf } from '@/lib/terragrunt/context'
import type { StackCode } from '../model'
import {
  type BackendSettings,
  faultsOfBackend,
  locateBackend,
  setupOfBackend,
  withLayers,
  withTemplate,
  workspacePrefixOf,
} from './backend'
import { featuresOfBackend } from './backend-features'
import { fitsBackendType, fitsFolder } from './backend-file-fit'
import {
  backendFilesAbove,
  backendFilesBeside,
  filesNamedBy,
  s3SettingsBeside,
  stemOf,
  variableFileFor,
} from './backend-files'
import type { Folder } from './folder'
import { isScanOnlyFile } from './run-settings'

/** One of the states that a folder owns. */
export type Variant = Pick<
  StackCode,
  'variant' | 'backend' | 'claim' | 'workspace' | 'backendFile' | 'backendSetup' | 'backendFeatures' | 'varFiles'
> & { problems: FileProblem[] }

interface Completion {
  backend: BackendSettings
  file: string | null
  /** Files that `init` takes before that one. */
  sharedFiles?: string[]
  claim: StackCode['claim']
}

interface Runner {
  /** Terragrunt passes its own settings, so backend files and Atlantis's workspaces say nothing about a unit. */
  kind: StackCode['kind']
  /** The workspace that the code itself selects. */
  workspace: string | null
}

export function variantsOf(folder: Folder, backend: BackendSettings, runner: Runner): Variant[] {
  const { repo, directory, settings } = folder
  const configuredVarFiles = filesNamedBy(repo.tree, settings.var_files, repo.source.name, directory)
  const completions = completionsOf(folder, backend, runner.kind === 'terraform')
  return completions.flatMap(({ backend: partial, file, sharedFiles = [], claim }) => {
    const completed = withTemplate(partial, settings, repo.source.name, directory)
    const hasScanOnlyFile = [...sharedFiles, file].some((one) => one !== null && isScanOnlyFile(settings, one))
    const isUnit = runner.kind === 'terragrunt'
    const backendSetup = setupOfBackend(partial, completed, { sharedFiles, isUnit, hasScanOnlyFile })
    const workspaces = workspacesOf(folder, completed, runner)
    const unreadFiles = faultsOf(...completed.layers).filter(({ place }) => place)
    const problems = [...unreadFiles, ...faultsOfBackend(completed)].map((fault) => problemOf(fault, completed))
    const fileName =
      file !== null && (completions.length > 1 || stemOf(file)) ? posix.relative(`/${directory}`, `/${file}`) : null
    const othersFiles = completions.flatMap((other) => (other.file === file ? [] : (other.file ?? [])))
    return workspaces.map(({ workspace, claim: workspaceClaim }): Variant => {
      const isDefault = workspace === DEFAULT_WORKSPACE
      const workspaceName = isDefault && (workspaces.length === 1 || fileName) ? null : workspace
      const fileVariables = file === null ? [] : variableFileFor(repo.tree, directory, stemOf(file), file)
      const workspaceVariables = isDefault ? [] : variableFileFor(repo.tree, directory, workspace, null)
      return {
        variant: [fileName, workspaceName].filter(Boolean).join(':') || null,
        backend: locateBackend(completed, workspace),
        claim: claim === 'firm' ? workspaceClaim : claim,
        workspace,
        backendFile: file,
        backendSetup,
        backendFeatures: featuresOfBackend(folder, completed, { workspace, othersFiles }),
        varFiles: [...fileVariables, ...workspaceVariables, ...configuredVarFiles],
        problems,
      }
    })
  })
}

function completionsOf(
  { repo, directory, settings }: Folder,
  backend: BackendSettings,
  findsFiles: boolean,
): Completion[] {
  const read = (file: string): HclObject => readSettingsFile(repo.tree, file, new Budget())
  const complete = (file: string, base = backend): Completion => ({
    backend: withLayers(base, read(file)),
    file,
    claim: 'firm',
  })
  const asWritten: Completion = { backend, file: null, claim: 'firm' }

  const fits = (file: string, isOnlyOne = false): boolean =>
    fitsFolder(repo.tree, file, read(file), directory, isOnlyOne)
  const configured = settings.backend_files.flatMap((pattern) => {
    const matches = filesNamedBy(repo.tree, [pattern], repo.source.name, directory)
    return matches.length > 1 ? matches.filter((file) => fits(file)) : matches
  })
  if (configured.length > 0) return configured.map((file) => complete(file))
  const locating = typeof backend.type === 'string' ? locatingArguments(backend.type) : []
  const isGiven = settings.backend?.key && !isPartial(withTemplate(backend, settings, repo.source.name, directory))
  if (!findsFiles || locating.length === 0 || isGiven) return [asWritten]

  const locates = (file: string): boolean =>
    fitsBackendType(file, read(file), String(backend.type)) &&
    locating.some((name) => name.split('.').reduce<Value | undefined>(memberOf, read(file)) !== undefined)
  const named = backendFilesBeside(repo.tree, directory).filter(locates)
  const looksAtContent = named.length === 0 && backend.type === 's3' && isPartial(backend)
  const beside = looksAtContent ? s3SettingsBeside(repo.tree, directory, read) : named
  if (!isPartial(backend)) {
    return beside.length === 0
      ? [asWritten]
      : [...beside.map((file) => complete(file)), { ...asWritten, claim: 'if-present' }]
  }
  // A file that names a key, and lies beside code, is that code's own.
  const isAnothers = (file: string): boolean =>
    ['key', 'prefix'].some((name) => read(file).has(name)) &&
    [parentPath(file), parentPath(parentPath(file))].some(hasOtherCode)
  const hasOtherCode = (other: string): boolean => other !== directory && repo.tree.files(other).some(isModuleFile)
  const above = backendFilesAbove(repo.tree, directory)
    .filter((file) => locates(file) && !isAnothers(file))
    .filter((file, _, all) => fits(file, all.length === 1))
  const files = beside.length > 0 ? beside : above
  // `init` takes several files, and one with no name of its own often holds what the named ones share.
  const shared = [...beside, ...above].find((file) => !stemOf(file) && !parentPath(file).startsWith(`${directory}/`))
  const needsShared = shared !== undefined && files.some((file) => file !== shared && isPartial(complete(file).backend))
  if (needsShared)
    return files
      .filter((file) => file !== shared)
      .map((file) => ({ ...complete(file, complete(shared).backend), sharedFiles: [shared] }))
  return files.length > 0 ? files.map((file) => complete(file)) : [asWritten]
}

function isPartial(settings: BackendSettings): boolean {
  const backend = locateBackend(settings, DEFAULT_WORKSPACE)
  return backend.kind === 'foreign' ? backend.locator === null : backend.kind === 'unresolved'
}

function workspacesOf(
  { repo, directory, settings }: Folder,
  backend: BackendSettings,
  runner: Runner,
): Pick<Variant, 'workspace' | 'claim'>[] {
  if (runner.workspace) return [{ workspace: runner.workspace, claim: 'firm' }]
  const projects = runner.kind === 'terraform' ? repo.atlantis.projectsIn(directory) : []
  const named = unique([
    ...settings.workspaces,
    ...(settings.env.TF_WORKSPACE ? [settings.env.TF_WORKSPACE] : []),
    ...projects.map(({ workspace }) => workspace),
  ])
  const base = locateBackend(backend, DEFAULT_WORKSPACE)
  const found = base.kind === 's3' ? repo.workspacesOf(base.bucket, workspacePrefixOf(backend), base.key) : []
  const all = unique([...named, ...found, DEFAULT_WORKSPACE])
  // A prefix of its own says that the folder is run in workspaces, even while none is known.
  const usesWorkspaces = all.length > 1 || workspacePrefixOf(backend) !== DEFAULT_WORKSPACE_PREFIX
  return all.map((workspace) => {
    if (named.includes(workspace) || !usesWorkspaces) return { workspace, claim: 'firm' }
    return { workspace, claim: workspace === DEFAULT_WORKSPACE ? 'default-workspace' : 'if-present' }
  })
}
