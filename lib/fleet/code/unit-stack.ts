import { uniqueBy } from '@/lib/common/collections'
import { constantScope } from '@/lib/hcl/functions'
import { Budget } from '@/lib/hcl/scope'
import { HclObject, memberOf, textOf, Unknown, type Value } from '@/lib/hcl/values'
import { baseName, type MountedTree } from '@/lib/terraform/file-tree'
import { readLockFile } from '@/lib/terraform/lock-file'
import { isModuleFile } from '@/lib/terraform/module/files'
import type { ModulePackage } from '@/lib/terraform/module/library'
import { isRemote, type ModuleLink } from '@/lib/terraform/module/tree'
import { automaticVariableFiles, readSettingsFile } from '@/lib/terraform/module/variable-files'
import type { TerragruntContext } from '@/lib/terragrunt/context'
import { readUnit, type Unit } from '@/lib/terragrunt/unit'
import type { Dependency, FileProblem, Place } from '../model'
import { type BackendSettings, settingsOfBlock, withLayers } from './backend'
import { asLayer, configuredLayers, fromEnvironment, type InputLayers, inputNames, inputsFrom } from './inputs'
import type { ReadingInProgress } from './reading'
import { constraintPin, constraintsBehind, constraintsIn, pathIn, pinOf } from './stack-pin'
import { surveyStack } from './stack-survey'
import { assembleUnit, type UnitModule } from './unit-module'
import { type Folder, variantsOf } from './variants'

/** Where a unit's files are found. For a generated unit, that is a tree with its template laid in. */
export interface UnitSite extends Folder {
  mount: MountedTree
  package: ModulePackage
  parse: TerragruntContext['parse']
  file: string
  values?: Value
  declaredAt: Place | null
}

export function contextFor(
  site: Pick<UnitSite, 'repo' | 'directory' | 'settings' | 'mount' | 'parse'>,
  problems: FileProblem[],
): TerragruntContext {
  const { repo, directory, settings, mount, parse } = site
  const report = (problem: FileProblem): void => void problems.push(problem)
  return {
    mount,
    parse,
    repoRoot: repo.repoRoot,
    env: settings.env,
    budget: new Budget(),
    originalDirectory: directory,
    report,
  }
}

export function readUnitFolder(site: UnitSite, progress: ReadingInProgress): void {
  const { repo, directory, mount } = site
  const { loader, outlines, forecaster } = repo.modules
  const { reading } = progress
  const problems: FileProblem[] = []
  const context = contextFor(site, problems)
  const unit = readUnit(context, site.file, site.values)
  const hasCode = unit.source !== null || mount.tree.files(directory).some(isModuleFile)
  if (!hasCode && !unit.hasIncludes && unit.dependencies.length === 0) {
    reading.problems.push(...problems)
    return
  }
  reading.uses.push(...unit.includedFiles)

  const link = sourceLink(site, unit)
  if (link) progress.noteLink(link, directory)
  const parts = {
    home: site.package,
    directory,
    tool: unit.tool ?? 'terraform',
    generated: unit.generated,
    source: link?.node ?? null,
  }
  const module = assembleUnit(loader, parts)
  progress.noteCalls(module.own)
  if (progress.pending) return

  const dependencies = dependenciesOf(unit, problems)
  for (const { name, file, line, unknown } of unit.generated) {
    // With no known text at all, the file may hold anything, a constraint or a read included.
    const isOpaque = unknown?.knownParts.every((part) => part.trim() === '') && isModuleFile(name)
    if (isOpaque) problems.push({ file, line, message: `the generated ${name} is not known: ${unknown?.reason}` })
  }
  const constraints = [
    ...(unit.constraint ? [constraintPin(unit.constraint)] : []),
    ...module.own.config.constraints.map((found) => constraintPin({ ...found, file: pathIn(directory, found.file) })),
    ...(link && !module.own.config.overridesConstraints
      ? constraintsBehind(link).filter(({ file }) => !isReplaced(module, file))
      : []),
    ...(link ? [] : constraintsIn(module.root)),
  ]
  for (const variant of variantsOf(site, backendOf(site, unit, module), false)) {
    const { workspace } = variant
    const { problems: pinProblems, ...pin } = pinOf(site, {
      tool: unit.tool,
      binaryPin: unit.binaryPin,
      constraints,
      workspace,
    })
    const layers = layersOf(site, unit, variant.varFiles, context.budget)
    const home = { mount, packageKey: site.package.key, directory: link?.node?.directory ?? directory }
    const run = { tool: pin.tool ?? 'terraform', workspace, budget: context.budget, home }
    const remoteSource = link && isRemote(link.source) ? link : null
    reading.stacks.push({
      repo: repo.source.name,
      path: directory,
      kind: 'terragrunt',
      ...variant,
      ...pin,
      ...surveyStack({ root: module.root, inputs: inputsFrom(layers), run, remoteSource }, forecaster),
      // Terragrunt passes `lock_table` on under its newer name.
      backendFeatures: variant.backendFeatures.filter(
        ({ feature }) => feature !== 's3-lock_table' || !unit.remoteState,
      ),
      declaredAt: site.declaredAt,
      outline: outlines.idOf(module.own),
      source: link && unit.source && { file: unit.source.file, line: unit.source.line, link: outlines.linkOf(link) },
      unitConstraint: unit.constraint,
      inputs: inputNames(layers),
      dependencies,
      lockedProviders: readLockFile(mount.tree, directory),
      owners: repo.ownersOf(directory, baseName(site.file)),
      problems: uniqueBy([...problems, ...pinProblems], ({ file, line, message }) => `${file}:${line} ${message}`),
    })
  }
}

function isReplaced({ own }: UnitModule, path: string): boolean {
  return own.config.files.some(({ name }) => name === baseName(path))
}

function sourceLink({ repo, package: home, directory }: UnitSite, { source }: Unit): ModuleLink | null {
  if (!source) return null
  if (source.value instanceof Unknown) {
    return { source: null, resolution: null, node: null, problem: `its source is not known: ${source.value.reason}` }
  }
  return repo.modules.loader.follow(source.value, home, directory)
}

function dependenciesOf(unit: Unit, problems: FileProblem[]): Dependency[] {
  return unit.dependencies.flatMap(({ target, ...dependency }) => {
    if (!(target instanceof Unknown)) return [{ ...dependency, target }]
    problems.push({
      file: dependency.file,
      line: dependency.line,
      message: `a dependency is not known: ${target.reason}`,
    })
    return []
  })
}

/** `remote_state` completes the backend block of the code, or is written in its place. */
function backendOf({ directory, file }: UnitSite, unit: Unit, { own, root }: UnitModule): BackendSettings {
  const { remoteState, extraArguments, generated, incomplete } = unit
  const block = own.config.backend ?? root.config.backend
  const place = own.config.backend
    ? { file: pathIn(directory, own.config.backend.file), line: own.config.backend.line }
    : { file, line: 1 }
  const generatedUnknown = generated.find(({ unknown, text }) => unknown && /\bbackend\b/.test(text))?.unknown
  const scope = generatedUnknown
    ? { ...constantScope(), lookup: () => new Unknown(generatedUnknown.reason) }
    : constantScope()
  const inCode = block && settingsOfBlock(block, place, scope)
  if (!remoteState) {
    const type = incomplete ?? (unit.source && root === own ? new Unknown('its source could not be read') : 'local')
    return withLayers(inCode ?? { ...place, type, layers: [] }, ...extraArguments.backendSettings)
  }
  const backend = memberOf(remoteState.value, 'backend')
  const type = backend instanceof Unknown ? backend : (textOf(backend) ?? 's3')
  const layers = [
    ...(inCode?.layers ?? []),
    memberOf(remoteState.value, 'config') ?? new HclObject(),
    ...extraArguments.backendSettings,
  ]
  return { file: remoteState.file, line: remoteState.line, type, layers }
}

/** Terragrunt passes `inputs` through the environment, so every file outranks them. */
function layersOf(
  { mount: { tree }, directory, settings }: UnitSite,
  unit: Unit,
  varFiles: string[],
  budget: Budget,
): InputLayers {
  const { environment, variables } = configuredLayers(settings)
  const read = (file: string): HclObject => readSettingsFile(tree, file, budget)
  return [
    ...(unit.incomplete ? [asLayer(unit.incomplete)] : []),
    asLayer(unit.inputs),
    environment,
    ...unit.extraArguments.environment.map(fromEnvironment),
    ...automaticVariableFiles(tree, directory).map(read),
    ...unit.extraArguments.variables,
    ...varFiles.map(read),
    variables,
  ]
}
