import { Budget } from '@/lib/hcl/scope'
import { HclObject, Unknown, unread } from '@/lib/hcl/values'
import { baseName } from '@/lib/terraform/file-tree'
import type { ModuleNode } from '@/lib/terraform/module/tree'
import {
  automaticAmong,
  automaticVariableFiles,
  parseSettings,
  readSettingsFile,
} from '@/lib/terraform/module/variable-files'
import type { Unit } from '@/lib/terragrunt/unit'
import type { FileProblem } from '../model'
import { asLayer, configuredLayers, fromEnvironment, type InputLayers } from './inputs'
import { inSource } from './unit-module'
import type { UnitSite } from './unit-site'

interface UnitInputSources {
  site: UnitSite
  unit: Unit
  source: ModuleNode | null
  budget: Budget
}

/** Terragrunt passes `inputs` through the environment, so every file outranks them. */
export function layersOfUnit(subject: UnitInputSources, varFiles: string[]): InputLayers {
  const { site, unit, budget } = subject
  const { environment, variables } = configuredLayers(site.settings)
  return [
    ...(unit.incomplete ? [asLayer(unit.incomplete)] : []),
    asLayer(unit.inputs),
    environment,
    ...unit.extraArguments.environment.map(fromEnvironment),
    ...automaticLayers(subject),
    ...unit.extraArguments.variables,
    ...varFiles.map((file) => readSettingsFile(site.mount.tree, file, budget)),
    variables,
  ]
}

/** Terraform runs in a copy of the source, with the unit's files and then the generated ones laid over it. */
function automaticLayers({ site, unit, source, budget }: UnitInputSources): HclObject[] {
  const byName = new Map<string, HclObject>()
  const folders = [
    ...(source ? [{ tree: source.package.tree, directory: source.directory }] : []),
    { tree: site.mount.tree, directory: site.directory },
  ]
  for (const { tree, directory } of folders) {
    for (const file of automaticVariableFiles(tree, directory)) {
      const isOwn = tree === site.mount.tree
      const settings = readSettingsFile(tree, file, isOwn ? budget : new Budget())
      byName.set(baseName(file), isOwn ? settings : withFaultsAt(settings, (problem) => inSource(unit, problem)))
    }
  }
  for (const { name, text, unknown, keepsExisting, file, line } of unit.generated) {
    if (automaticAmong([name]).length === 0 || (keepsExisting && byName.has(name))) continue
    const settings = withFaultsAt(parseSettings(name, { text }, new Budget(), unknown), (problem) =>
      problem.file === name ? { file, line, message: `the generated ${name}: ${problem.message}` } : problem,
    )
    byName.set(name, unknown && settings.missing ? asLayer(unknown) : settings)
  }
  return automaticAmong([...byName.keys()].sort()).map((name) => byName.get(name) ?? new HclObject())
}

/** For a file that the live repo does not hold: shows its faults at a line that the repo does hold. */
function withFaultsAt(settings: HclObject, relocate: (problem: FileProblem) => FileProblem): HclObject {
  const relocated = (unknown: Unknown): Unknown => {
    if (!unknown.fault?.place) return unknown
    const { message, ...place } = relocate({ ...unknown.fault.place, message: unknown.fault.message })
    return unread({ message, place })
  }
  return new HclObject(
    settings.pairs().map(([name, value]) => [name, value instanceof Unknown ? relocated(value) : value]),
    settings.missing && relocated(settings.missing),
  )
}
