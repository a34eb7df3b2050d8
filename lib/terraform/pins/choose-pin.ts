import { uniqueBy } from '@/lib/common/collections'
import { lowerBoundOf, pinnedBy } from '../constraint'
import type { Tool } from '../version'
import { managerOf, type Pin } from './pin'

export interface PinCandidates {
  /** The tool, where the code settles it. */
  tool: Tool | null
  /** Pins that name this stack: a versioned `terraform_binary`, then its Atlantis project. */
  explicit: Pin[]
  /** From the stack's folder up to the root. */
  files: Pin[]
  /** Every version constraint, as a pin whose `spec` is its text. The stack's own come first. */
  constraints: Pin[]
  /** From tfleet.yaml. */
  fallback: Pin | null
}

export interface PinChoice {
  pin: Pin | null
  /** Pins of other version managers that select something else. Managers share no order of precedence. */
  conflicts: Pin[]
}

function chooserOf({ kind, version }: Pin): string {
  // Atlantis runs every project of a folder, so none of them hides another.
  if (kind === 'atlantis') return `${kind} ${version}`
  return managerOf(kind)
}

export function choosePin({ tool, explicit, files, constraints, fallback }: PinCandidates): PinChoice {
  const ranked = [...explicit, ...files]
    .filter((pin) => !tool || pin.tool === tool)
    .map((pin) => withMinimum(pin, constraints))
  const exact = constraints.flatMap((pin) => {
    const version = pinnedBy(pin.spec ?? '')
    return version ? [{ ...pin, version, spec: null }] : []
  })
  const [first] = ranked
  if (!first?.version) {
    // A spec such as `latest` overrides the default of tfleet.yaml, but Terraform runs only where a constraint allows.
    return { pin: exact[0] ?? first ?? fallback ?? constraints.find((pin) => !pin.module) ?? null, conflicts: [] }
  }
  const isRival = (pin: Pin): boolean => {
    if (pin.tool && pin.tool !== first.tool) return sameFolder(pin, first)
    return pin.version !== null && pin.version !== first.version
  }
  const byManager = uniqueBy(ranked, (pin) => `${chooserOf(pin)} ${pin.tool}`)
  // A binary named with its version runs whatever any manager says.
  const rivals = first.kind === 'terraform-binary' ? [] : byManager.filter(isRival)
  return { pin: first, conflicts: [...rivals, ...exact.filter((pin) => !pin.module && isRival(pin)).slice(0, 1)] }
}

function sameFolder(a: Pin, b: Pin): boolean {
  const folder = ({ file }: Pin): string => file.slice(0, file.lastIndexOf('/') + 1)
  return folder(a) === folder(b)
}

function withMinimum(pin: Pin, constraints: Pin[]): Pin {
  if (pin.spec !== 'min-required') return pin
  return { ...pin, version: lowerBoundOf(constraints[0]?.spec ?? '') }
}
