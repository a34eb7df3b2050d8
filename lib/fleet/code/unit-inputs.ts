import type { Budget } from '@/lib/hcl/scope'
import { HclObject } from '@/lib/hcl/values'
import { baseName } from '@/lib/terraform/file-tree'
import type { ModuleNode } from '@/lib/terraform/module/tree'
import {
  automaticAmong,
  automaticVariableFiles,
  parseSettings,
  readSettingsFile,
} from '@/lib/terraform/module/variable-files'
import type { Unit } from '@/lib/terragrunt/unit'
import { asLayer, configuredLayers, fromEnvironment, type InputLayers } from './inputs'
import type { UnitSite } from './unit-stack'

interface Subject {
  site: UnitSite
  unit: Unit
  source: ModuleNode | null
  budget: Budget
}

/** Terragrunt passes `inputs` through the environment, so every file outranks them. */
export function layersOfUnit(subject: Subject, varFiles: string[]): InputLayers {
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
function automaticLayers({ site, unit, source, budget }: Subject): HclObject[] {
  const byName = new Map<string, HclObject>()
  const folders = [
    ...(source ? [{ tree: source.package.tree, directory: source.directory }] : []),
    { tree: site.mount.tree, directory: site.directory },
  ]
  for (const { tree, directory } of folders) {
    for (const file of automaticVariableFiles(tree, directory))
      byName.set(baseName(file), readSettingsFile(tree, file, budget))
  }
  for (const { name, text, unknown, keepsExisting } of unit.generated) {
    if (automaticAmong([name]).length === 0 || (keepsExisting && byName.has(name))) continue
    const settings = parseSettings(name, { text }, budget, unknown)
    byName.set(name, unknown && settings.missing ? asLayer(unknown) : settings)
  }
  return automaticAmong([...byName.keys()].sort()).map((name) => byName.get(name) ?? new HclObject())
}
