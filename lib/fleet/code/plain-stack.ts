import { Budget } from '@/lib/hcl/scope'
import { Unknown } from '@/lib/hcl/values'
import { ancestry } from '@/lib/terraform/file-tree'
import { readLockFile } from '@/lib/terraform/lock-file'
import type { ModuleConfig } from '@/lib/terraform/module/config'
import { isModuleFile } from '@/lib/terraform/module/files'
import { nodeFor } from '@/lib/terraform/module/instance'
import { ModuleScope } from '@/lib/terraform/module/scope'
import { isRemoteState } from '@/lib/terraform/module/survey'
import { automaticVariableFiles, inputsFrom, readSettingsFile } from '@/lib/terraform/module/variable-files'
import { DEFAULT_WORKSPACE } from '@/lib/terraform/state/location'
import type { Tool } from '@/lib/terraform/version'
import type { Backend, FileProblem } from '../model'
import { type BackendSettings, locateBackend, settingsOfBlock } from './backend'
import { configuredLayers, type InputLayers, inputNames } from './inputs'
import type { ReadingInProgress } from './reading'
import { constraintsIn, pathIn, pinOf, toolOf } from './stack-pin'
import { surveyStack } from './stack-survey'
import { type Folder, type Variant, variantsOf } from './variants'

/** `test` is not among them, since it is as often an environment. */
const SHARED_CODE_FOLDER = /(^|\/)_?(modules?|examples|tests|fixtures|templates?|skeleton)(\/|$)|\{\{/
const PLACEHOLDER = /[$<{]|__\w+__|change_?me|replace_?me/i

export function readPlainFolder(folder: Folder, progress: ReadingInProgress): void {
  const { repo, directory } = folder
  const { loader, outlines } = repo.modules
  const { reading } = progress
  const tool = toolOfFolder(folder)
  const config = loader.configOf(repo.tree, directory, tool ?? 'terraform')
  const real = isRootModule(folder, config) ? realVariants(folder, config) : []
  if (real.length === 0) {
    reading.problems.push(...syntaxProblems(config, directory))
    return
  }

  const root = loader.load(repo.package, directory)
  progress.noteCalls(root)
  if (progress.pending) return
  reading.standsAlone =
    config.backend !== null && !folder.settings.backend && real.some(({ backend }) => isConcrete(backend))
  for (const variant of real) {
    const { workspace } = variant
    const constraints = constraintsIn(nodeFor(tool ?? 'terraform', root))
    const { problems, ...pin } = pinOf(folder, { tool, binaryPin: null, constraints, workspace })
    const budget = new Budget()
    const layers = layersOf(folder, variant.varFiles, budget)
    const home = { mount: repo.mount, packageKey: repo.package.key, directory }
    const run = { tool: pin.tool ?? 'terraform', workspace, budget, home }
    reading.stacks.push({
      repo: repo.source.name,
      path: directory,
      kind: 'terraform',
      ...variant,
      ...pin,
      ...surveyStack({ root, inputs: inputsFrom(layers), run, remoteSource: null }, repo),
      declaredAt: null,
      outline: outlines.idOf(root),
      source: null,
      unitConstraint: null,
      inputs: inputNames(layers),
      dependencies: [],
      lockedProviders: readLockFile(repo.tree, directory),
      owners: repo.ownersOf(directory, config.files[0]?.name ?? 'main.tf'),
      problems,
    })
  }
}

/** A backend that only a `.tofu` file declares settles the tool, whatever a pin further up says. */
function toolOfFolder(folder: Folder): Tool | null {
  const { repo, directory } = folder
  const tool = toolOf(folder, repo.tree.files(directory))
  const hasBackendFor = (loading: Tool): boolean =>
    !!repo.modules.loader.configOf(repo.tree, directory, loading).backend
  return tool === 'terraform' && !hasBackendFor('terraform') && hasBackendFor('opentofu') ? 'opentofu' : tool
}

/** Where modules and templates live, an empty backend block is a hook for their callers, and makes no stack. */
function realVariants(folder: Folder, config: ModuleConfig): Variant[] {
  const backend = backendOf(folder, config)
  const variants = variantsOf(folder, backend, { kind: 'terraform', workspace: null })
  const ifPresent = (variant: Variant): Variant => ({ ...variant, claim: 'if-present' })
  if (folder.settings.backend && looksLikeChildModule(folder, config)) return variants.map(ifPresent)
  if (!SHARED_CODE_FOLDER.test(folder.directory)) return variants
  const real = variants.filter((variant) => isConcrete(variant.backend))
  const owesAllToTemplate = folder.settings.backend?.key && !isConcrete(locateBackend(backend, DEFAULT_WORKSPACE))
  return owesAllToTemplate ? real.map(ifPresent) : real
}

function isRootModule({ repo, directory, settings }: Folder, config: ModuleConfig): boolean {
  if (config.backend || repo.atlantis.projectsIn(directory).length > 0) return true
  if (SHARED_CODE_FOLDER.test(directory)) return false
  if (settings.backend || repo.tree.files(directory).includes('terraform.tfstate')) return true
  // With no backend block it keeps local state, or CI adds one. Either way its reads can break.
  return configuresProvider(config) && [...config.resources.keys()].some(isRemoteState)
}

/** A glob in tfleet.yaml also takes in the modules inside a stack's folder, even those that nothing calls any more. */
function looksLikeChildModule({ repo, directory }: Folder, config: ModuleConfig): boolean {
  if (config.backend || configuresProvider(config)) return false
  return ancestry(directory)
    .slice(1)
    .some((parent) => repo.tree.files(parent).some(isModuleFile))
}

function configuresProvider({ files }: ModuleConfig): boolean {
  return files.some(({ hcl }) => hcl.body.blocks.some(({ type }) => type === 'provider'))
}

function isConcrete(backend: Backend): boolean {
  if (backend.kind === 's3') return !PLACEHOLDER.test(backend.bucket + backend.key)
  if (backend.kind === 'foreign') return backend.locator !== null
  return backend.key.length === 1 && !PLACEHOLDER.test(backend.key.join())
}

function backendOf(folder: Folder, config: ModuleConfig): BackendSettings {
  const { backend } = config
  const { directory } = folder
  if (!backend) return { type: 'local', layers: [], file: pathIn(directory, config.files[0]?.name ?? ''), line: 1 }
  const budget = new Budget()
  // OpenTofu allows variables and locals here.
  const inputs = inputsFrom(layersOf(folder, [], budget))
  const scope = new ModuleScope({ config, inputs, budget, workspace: new Unknown('it depends on the workspace') })
  return settingsOfBlock(backend, { file: pathIn(directory, backend.file), line: backend.line }, scope)
}

function layersOf({ repo, directory, settings }: Folder, varFiles: string[], budget: Budget): InputLayers {
  const { environment, variables } = configuredLayers(settings)
  const files = [...automaticVariableFiles(repo.tree, directory), ...varFiles]
  return [environment, ...files.map((file) => readSettingsFile(repo.tree, file, budget)), variables]
}

function syntaxProblems(config: ModuleConfig, directory: string): FileProblem[] {
  return config.files.flatMap(({ name, hcl }) =>
    hcl.errors.slice(0, 1).map((error) => ({ ...error, file: pathIn(directory, name) })),
  )
}
