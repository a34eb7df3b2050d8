import { posix } from 'node:path'
import { cached } from '@/lib/common/collections'
import { filesLoadedBy, isTofuFile } from '@/lib/terraform/module/files'
import { isRemote, type ModuleLink, type ModuleNode } from '@/lib/terraform/module/tree'
import { choosePin } from '@/lib/terraform/pins/choose-pin'
import type { Pin } from '@/lib/terraform/pins/pin'
import { type DirectoryPins, pinsOver } from '@/lib/terraform/pins/pin-files'
import { DEFAULT_WORKSPACE } from '@/lib/terraform/state/location'
import { releaseFrom, type Tool } from '@/lib/terraform/version'
import { unitFileIn } from '@/lib/terragrunt/context'
import type { FileProblem, Place, StackCode } from '../model'
import type { Folder } from './variants'

export interface PinInputs {
  tool: Tool | null
  binaryPin: Pin | null
  /** What Terragrunt writes into the folder in which the tool runs, where it is nearer than any other pin file. */
  generated?: DirectoryPins
  constraints: Pin[]
  workspace: string
}

export type StackPin = Pick<StackCode, 'tool' | 'pin' | 'pinConflicts'> & Record<'problems' | 'hidden', FileProblem[]>

const constraintsByNode = new WeakMap<ModuleNode, Pin[]>()

export function constraintPin({ file, line, text }: Place & { text: string }): Pin {
  return { kind: 'constraint', tool: null, version: null, spec: text, file, line }
}

/** A position in a module as a path in the module's repo. */
export function pathIn(directory: string, file: string): string {
  return file.startsWith('/') ? file.slice(1) : posix.join(directory, file)
}

export function constraintsIn(node: ModuleNode): Pin[] {
  return cached(constraintsByNode, node, () => {
    const own = node.config.constraints.map((found) =>
      constraintPin({ ...found, file: pathIn(node.directory, found.file) }),
    )
    const all = [...own, ...[...node.calls.values()].flatMap(constraintsBehind)]
    return all.filter((pin, index) => all.findIndex(({ spec }) => spec === pin.spec) === index)
  })
}

export function constraintsBehind({ node, source }: ModuleLink): Pin[] {
  const pins = node ? constraintsIn(node) : []
  return isRemote(source) ? pins.map((pin) => ({ module: { repo: source.repo, ref: source.ref }, ...pin })) : pins
}

/** The tool that loads a stack's files, where `.tofu` files make that matter. */
export function toolOf(folder: Folder, fileNames: readonly string[], generated?: DirectoryPins): Tool | null {
  if (!fileNames.some(isTofuFile)) return null
  if (filesLoadedBy('terraform', fileNames).length === 0) return 'opentofu'
  const { tool } = pinOf(folder, {
    tool: null,
    binaryPin: null,
    generated,
    constraints: [],
    workspace: DEFAULT_WORKSPACE,
  })
  return tool ?? 'opentofu'
}

export function pinOf({ repo, directory, settings }: Folder, inputs: PinInputs): StackPin {
  const files = inputs.generated ? pinsOver(inputs.generated, repo.pinsAbove(directory)) : repo.pinsAbove(directory)
  const { atlantis } = repo
  const projects = atlantis.projectsIn(directory)
  const inWorkspace = projects.filter(({ workspace }) => workspace === inputs.workspace)
  // A Terragrunt workflow has workspaces only to run in parallel, and never selects them.
  const isUnit = unitFileIn(repo.tree, directory) !== null
  const projectPins = (isUnit && inWorkspace.length === 0 ? projects : inWorkspace).map(({ pin }) => pin)
  const configured = settings.version ? releaseFrom(settings.version) : null
  const { pin, conflicts } = choosePin({
    tool: inputs.tool,
    explicit: [inputs.binaryPin, ...projectPins].filter((candidate) => !!candidate),
    files: files.pins,
    constraints: inputs.constraints,
    fallback: configured && { kind: 'config', ...configured, spec: null, file: 'tfleet.yaml', line: 1 },
  })
  return {
    tool: inputs.tool ?? pin?.tool ?? null,
    pin,
    pinConflicts: conflicts,
    problems: [...files.problems, ...atlantis.problems].map((problem) => ({ ...problem, hides: 'pin' })),
    hidden: files.hidden ?? [],
  }
}
