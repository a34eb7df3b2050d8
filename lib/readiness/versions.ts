import { RE2JS } from 're2js'
import { cached, unique } from '@/lib/common/collections'
import type { CodeView } from '@/lib/fleet/code-view'
import type { Stack } from '@/lib/fleet/model'
import { KNOWN_RELEASES } from '@/lib/terraform/compatibility/releases'
import { checkRequiredVersion } from '@/lib/terraform/compatibility/required-version'
import { FIRST_OPENTOFU } from '@/lib/terraform/compatibility/span'
import { parseConstraint, satisfies } from '@/lib/terraform/constraint'
import { compareVersions, isAtLeast, type Release, release, type Tool } from '@/lib/terraform/version'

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
  /** Every release that it may be running, oldest first. */
  possible: readonly Release[]
  /** The one that verdicts and plans reckon with: `release`, unless its constraints rule that out. */
  assumed: Release | null
}

const possibleByEvidence = new Map<string, readonly Release[]>()

export function toolOf({ code, state }: Stack): Tool | null {
  const inState = state?.fault?.reason === 'encrypted' ? 'opentofu' : state?.summary?.tool
  return code?.tool ?? inState ?? (code?.pin?.version ? 'terraform' : null)
}

export function versionsOf(stack: Stack, code: CodeView | null, attested: Release | null): Versions {
  const tool = toolOf(stack)
  const { pin, pinConflicts = [] } = stack.code ?? {}
  const summary = stack.state?.summary
  const asRelease = (version: string, known: Tool | null | undefined): Release =>
    release(isAtLeast(version, `${FIRST_OPENTOFU}-alpha1`) ? (known ?? tool ?? 'terraform') : 'terraform', version)
  const stateRelease = summary?.writtenBy ? asRelease(summary.writtenBy, summary.tool) : null
  const pinned = pin?.version ? asRelease(pin.version, pin.tool) : null
  const isOutdated =
    attested && stateRelease?.tool === attested.tool && compareVersions(stateRelease.version, attested.version) > 0
  const stated = pinned ?? (isOutdated ? null : attested)

  if (stated) {
    const rivals = pinConflicts.flatMap((rival) => (rival.version ? [asRelease(rival.version, rival.tool)] : []))
    const basis = pinned ? 'pin' : 'attested'
    return {
      tool: stated.tool,
      release: stated,
      basis,
      pinned,
      stateRelease,
      confirmed: stateRelease === stated,
      possible: [stated, ...rivals],
      assumed: stated,
    }
  }
  const constraints = [
    ...(code?.all('constraints') ?? []),
    ...(stack.code?.unitConstraint ? [stack.code.unitConstraint] : []),
  ]
  const possible = possibleReleases(
    tool,
    stateRelease,
    unique(constraints.map(({ text }) => text)),
    pin?.kind === 'constraint' ? null : (pin?.spec ?? null),
  )
  const assumed = stateRelease && (possible[0] ?? stateRelease)
  return {
    tool,
    release: stateRelease,
    basis: stateRelease && 'state',
    pinned,
    stateRelease,
    confirmed: stateRelease !== null,
    possible,
    assumed,
  }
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
    const fitsSpec = specTest(spec)
    const admitted = later.filter(
      (candidate) =>
        fitsSpec(candidate.version) &&
        constraints.every((text) => checkRequiredVersion(text, candidate) === 'satisfied'),
    )
    // Code that admits no release says nothing about which one is in use.
    return admitted.length > 0 ? admitted : later
  })
}

/** What a pin such as `1.5`, `latest:^1.5` or `~> 1.5` narrows the choice to. */
function specTest(spec: string | null): (version: string) => boolean {
  const series = /^(?:prefix:|v)?(\d+(?:\.\d+)?)$/.exec(spec ?? '')?.[1]
  if (series) return (version) => version.startsWith(`${series}.`)
  if (spec?.startsWith('latest:')) {
    try {
      const pattern = RE2JS.compile(spec.slice('latest:'.length))
      return (version) => pattern.matcher(version).find()
    } catch {
      return () => true
    }
  }
  return spec && parseConstraint(spec) ? (version) => satisfies(version, spec) : () => true
}

/** Whether it runs the target or a later version of the same tool. */
export function hasReached(current: Release | null, target: Release): boolean {
  return current?.tool === target.tool && isAtLeast(current.version, target.version)
}
