import { cached, unique } from '@/lib/common/collections'
import type { Policy } from '@/lib/config/policy'
import type { CodeView } from '@/lib/fleet/code-view'
import type { Stack } from '@/lib/fleet/model'
import { KNOWN_RELEASES } from '@/lib/terraform/compatibility/releases'
import { checkRequiredVersion } from '@/lib/terraform/compatibility/required-version'
import { FIRST_OPENTOFU } from '@/lib/terraform/compatibility/span'
import { toolOfLockFile } from '@/lib/terraform/lock-file'
import { releasesAdmittedBy } from '@/lib/terraform/pins/floating'
import {
  compareVersions,
  isAtLeast,
  type Release,
  release,
  releaseFrom,
  seriesOf,
  type Tool,
} from '@/lib/terraform/version'

/** What is known of the binary that runs a stack. */
export interface Versions {
  /** Null when nothing tells Terraform from OpenTofu. */
  tool: Tool | null
  /** The pin, else the attested version, else the state's, which is only a lower bound. */
  release: Release | null
  basis: 'pin' | 'attested' | 'state' | null
  pinned: Release | null
  stateRelease: Release | null
  /** The state was last written by `release`. */
  confirmed: boolean
  /** Every release that it may be running. With no pin, the oldest is first. */
  possible: readonly Release[]
  /** The one that verdicts and plans assume: `release`, unless its constraints rule that out. */
  effective: Release | null
  /** What tfleet.yaml attests, where the state shows that it no longer holds. */
  disproved: Release | null
  /** A file that may choose its version could not be read, so it may run any release that its constraints admit. */
  isPinUnread: boolean
}

type Attestation = Policy['attestations'][number]

const possibleByEvidence = new Map<string, readonly Release[]>()

export function toolOf({ code, state }: Stack): Tool | null {
  const inState = state?.fault?.reason === 'encrypted' ? 'opentofu' : state?.summary?.tool
  return code?.tool ?? inState ?? (code?.pin?.version ? 'terraform' : toolOfLockFile(code?.lockedProviders ?? null))
}

export function versionsOf(stack: Stack, code: CodeView | null, attestation: Attestation | undefined): Versions {
  const tool = toolOf(stack)
  const { pin, pinConflicts = [] } = stack.code ?? {}
  const summary = stack.state?.summary
  const asRelease = (version: string, known: Tool | null | undefined): Release =>
    release(isAtLeast(version, `${FIRST_OPENTOFU}-alpha1`) ? (known ?? tool ?? 'terraform') : 'terraform', version)
  const stateRelease = summary?.writtenBy ? asRelease(summary.writtenBy, summary.tool) : null
  const pinned = pin?.version ? asRelease(pin.version, pin.tool) : null
  const attested = attestation && !pinned ? releaseFrom(attestation.version) : null
  const disproved = attestation && isDisproved(attestation, stack, stateRelease) ? attested : null
  const stated = pinned ?? (disproved ? null : attested)

  const isPinUnread = stack.code?.problems.some(({ hides }) => hides === 'pin') ?? false
  const constraints = (): string[] => {
    const unit = stack.code?.unitConstraint
    return unique([...(code?.all('constraints') ?? []), ...(unit ? [unit] : [])].map(({ text }) => text))
  }
  const ifPinUnread = isPinUnread ? possibleReleases(tool, null, constraints(), null) : null

  if (stated) {
    const rivals = pinConflicts.flatMap((rival) =>
      rival.version
        ? [asRelease(rival.version, rival.tool)]
        : possibleReleases(rival.tool, stateRelease, constraints(), rival.spec),
    )
    // A state that is ahead of the pin shows that someone runs another binary.
    const ahead = stateRelease && isNewer(stateRelease, stated) ? [stateRelease] : []
    return {
      tool: stated.tool,
      release: stated,
      basis: pinned ? 'pin' : 'attested',
      pinned,
      stateRelease,
      confirmed: stateRelease === stated,
      possible: ifPinUnread ?? unique([stated, ...rivals, ...ahead]),
      effective: stated,
      disproved,
      isPinUnread,
    }
  }

  const spec = pin?.kind === 'constraint' ? null : (pin?.spec ?? null)
  const possible = possibleReleases(tool, stateRelease, constraints(), spec)
  return {
    tool,
    release: stateRelease,
    basis: stateRelease && 'state',
    pinned,
    stateRelease,
    confirmed: stateRelease !== null,
    possible: ifPinUnread ?? possible,
    effective: stateRelease && likeliest(stateRelease, possible),
    disproved,
    isPinUnread,
  }
}

export function isNewer(a: Release, b: Release): boolean {
  return a.tool === b.tool && compareVersions(a.version, b.version) > 0
}

/**
 * An attestation is disproved by a state that a newer release wrote at any time, or that any other release wrote after
 * its date.
 */
function isDisproved({ version, date }: Attestation, { state }: Stack, stateRelease: Release | null): boolean {
  const attested = releaseFrom(version)
  if (!state || !stateRelease || stateRelease.version === attested.version) return false
  return isNewer(stateRelease, attested) || state.modifiedAt.slice(0, 10) > date
}

/**
 * If the constraints rule out the state's release, any choice is a guess. The last patch of the first allowed series
 * reads the most states, so this guess blocks no other stack. The earlier patches are reported as a gap.
 */
function likeliest(stateRelease: Release, possible: readonly Release[]): Release {
  const [first = stateRelease] = possible
  if (first === stateRelease) return first
  const series = seriesOf(first.version)
  return possible.findLast(({ tool, version }) => tool === first.tool && seriesOf(version) === series) ?? first
}

function possibleReleases(
  tool: Tool | null,
  floor: Release | null,
  constraints: string[],
  spec: string | null,
): readonly Release[] {
  return cached(possibleByEvidence, JSON.stringify([tool, floor, constraints, spec]), () => {
    const known = tool ? KNOWN_RELEASES[tool] : [...KNOWN_RELEASES.terraform, ...KNOWN_RELEASES.opentofu]
    const switchedTool = tool !== null && floor?.tool !== tool
    const later =
      !floor || switchedTool
        ? known
        : [floor, ...known.filter(({ version }) => compareVersions(version, floor.version) > 0)]
    const fitsSpec = releasesAdmittedBy(spec)
    const admitted = later.filter(
      (candidate) =>
        fitsSpec(candidate.version) &&
        constraints.every((text) => checkRequiredVersion(text, candidate) === 'satisfied'),
    )
    // Code that admits no release says nothing about which one is in use.
    return admitted.length > 0 ? admitted : later
  })
}

/** Whether it runs the target or a later version of the same tool. */
export function hasReached(current: Release | null, target: Release): boolean {
  return current?.tool === target.tool && isAtLeast(current.version, target.version)
}
