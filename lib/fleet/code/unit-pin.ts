import { cached, required } from '@/lib/common/collections'
import { ancestry, baseName, type FileContent } from '@/lib/terraform/file-tree'
import { nodeFor } from '@/lib/terraform/module/instance'
import type { ModuleLink, ModuleNode } from '@/lib/terraform/module/tree'
import type { Pin } from '@/lib/terraform/pins/pin'
import { type DirectoryPins, readPinFiles, readPinTexts } from '@/lib/terraform/pins/pin-files'
import type { Tool } from '@/lib/terraform/version'
import type { Unit } from '@/lib/terragrunt/unit'
import { constraintPin, constraintsBehind, constraintsIn, pathIn, pinOf, type StackPin } from './stack-pin'
import type { UnitModule } from './unit-module'
import type { UnitSite } from './unit-stack'

interface Subject {
  site: UnitSite
  unit: Unit
  module: UnitModule
  link: ModuleLink | null
  tool: Tool | null
  generated: DirectoryPins
}

const pinsByNode = new WeakMap<ModuleNode, Pin[]>()

/** The pin files that `generate` blocks write, each placed at its block. */
export function generatedPins({ mount, directory }: UnitSite, { generated }: Unit): DirectoryPins {
  const existing = mount.tree.files(directory)
  const blocks = new Map(
    generated
      .filter(({ name, keepsExisting }) => !(keepsExisting && existing.includes(name)))
      .map((block) => [block.name, block]),
  )
  const contents = [...blocks].map(([name, { text, unknown }]): [string, FileContent] => [
    name,
    unknown ? { problem: unknown.reason } : { text },
  ])
  const { pins, problems } = readPinTexts(new Map(contents))
  const placeOf = (name: string): Pick<Pin, 'file' | 'line'> => {
    const { file, line } = required(blocks.get(name))
    return { file, line }
  }
  return {
    pins: pins.map((pin) => ({ ...pin, ...placeOf(pin.file), generates: pin.file })),
    problems: problems.map(({ file, message }) => ({
      ...placeOf(file),
      message: `the generated ${file} is not known: ${message}`,
    })),
  }
}

export function pinOfUnit(subject: Subject, workspace: string): StackPin {
  const { site, unit, link, tool, generated } = subject
  const constraints = constraintsOf(subject)
  const chosen = pinOf(site, { tool, binaryPin: unit.binaryPin, generated, constraints, workspace })
  return { ...chosen, pinConflicts: [...chosen.pinConflicts, ...rivalsInSource(chosen.pin, link)] }
}

function constraintsOf({ site, unit, module, link, tool }: Subject): Pin[] {
  const { config } = module.own
  const own = [
    ...(unit.constraint ? [constraintPin(unit.constraint)] : []),
    ...config.constraints.map((found) => constraintPin({ ...found, file: pathIn(site.directory, found.file) })),
  ]
  if (!link) return [...own, ...constraintsIn(module.root)]
  if (config.overridesConstraints) return own
  const isReplaced = ({ file }: Pin): boolean => config.files.some(({ name }) => name === baseName(file))
  const node = link.node && nodeFor(tool ?? 'terraform', link.node)
  return [...own, ...constraintsBehind({ ...link, node }).filter((pin) => !isReplaced(pin))]
}

/**
 * Terragrunt runs the tool inside its clone of a git source, below the unit. A manager that looks upward from there,
 * as tfenv and asdf do, meets the module repo's file before the live repo's.
 */
function rivalsInSource(pin: Pin | null, link: ModuleLink | null): Pin[] {
  if (!pin || pin.generates || link?.source?.kind !== 'git' || !link.node) return []
  const { node, source } = link
  const inSource = cached(pinsByNode, node, () =>
    ancestry(node.directory).flatMap((folder) => readPinFiles(node.package.tree, folder).pins),
  )
  const nearest = inSource.find(({ kind, tool }) => kind === pin.kind && tool === pin.tool)
  // mise usually sets the PATH once, where the command is typed.
  if (!nearest?.version || nearest.version === pin.version || nearest.kind === 'mise' || nearest.kind === 'tfswitch')
    return []
  return [{ ...nearest, module: { repo: source.repo, ref: source.ref } }]
}
