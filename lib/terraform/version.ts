import { cached, compareText } from '@/lib/common/collections'

export type Tool = 'terraform' | 'opentofu'

export interface Version {
  /** As many as were written. Missing ones count as zero. */
  segments: readonly number[]
  prerelease: string
}

declare const madeByRelease: unique symbol

/** One binary. Made by `release()` only, so that equal releases are the same object and can key a cache. */
export interface Release {
  readonly tool: Tool
  readonly version: string
  readonly [madeByRelease]: true
}

const VERSION = /^v?(\d+(?:\.\d+)*)(?:(?:-|(?=[A-Za-z]))([\dA-Za-z~-]+(?:\.[\dA-Za-z~-]+)*))?(?:\+[\dA-Za-z~.-]+)?$/
const MAX_VERSION_LENGTH = 128
const ZERO: Version = { segments: [0], prerelease: '' }
const parsedVersions = new Map<string, Version>()
const releases = { terraform: new Map<string, Release>(), opentofu: new Map<string, Release>() }

export function parseVersion(text: string): Version | null {
  const known = parsedVersions.get(text)
  if (known) return known
  const [, numbers, prerelease = ''] = (text.length <= MAX_VERSION_LENGTH && VERSION.exec(text)) || []
  if (!numbers) return null
  return cached(parsedVersions, text, () => ({ segments: numbers.split('.').map(Number), prerelease }))
}

/** `x.y.z` for text that names one release in full, else null. */
export function exactVersion(text: string): string | null {
  const version = parseVersion(text)
  return version?.segments.length === 3 ? formatVersion(version) : null
}

export function formatVersion({ segments: [major = 0, minor = 0, patch = 0], prerelease }: Version): string {
  return `${major}.${minor}.${patch}${prerelease && `-${prerelease}`}`
}

export function compareParsed(a: Version, b: Version): number {
  for (let index = 0; index < Math.max(a.segments.length, b.segments.length); index++) {
    const difference = (a.segments[index] ?? 0) - (b.segments[index] ?? 0)
    if (difference !== 0) return difference
  }
  if (!a.prerelease || !b.prerelease) return Number(!a.prerelease) - Number(!b.prerelease)
  return comparePrereleases(a.prerelease.split('.'), b.prerelease.split('.'))
}

function comparePrereleases(a: string[], b: string[]): number {
  for (const [index, left] of a.entries()) {
    const right = b[index]
    if (right === undefined) return 1
    const order = /^\d+$/.test(left + right) ? Number(left) - Number(right) : compareText(left, right)
    if (order !== 0) return order
  }
  return a.length - b.length
}

/** For versions that were validated when they were read. */
export function compareVersions(a: string, b: string): number {
  return a === b ? 0 : compareParsed(parseVersion(a) ?? ZERO, parseVersion(b) ?? ZERO)
}

export function isAtLeast(version: string, minimum: string): boolean {
  return compareVersions(version, minimum) >= 0
}

export function seriesOf(version: string): string {
  const end = version.indexOf('.', version.indexOf('.') + 1)
  return end < 0 ? version : version.slice(0, end)
}

export function release(tool: Tool, version: string): Release {
  return cached(releases[tool], version, () => ({ tool, version }) as Release)
}

/** As on the command line: `1.9.8` or `tofu-1.9.1`. */
export function formatRelease({ tool, version }: Release): string {
  return tool === 'opentofu' ? `tofu-${version}` : version
}

/** The inverse of `formatRelease`. */
export function releaseFrom(text: string): Release {
  return text.startsWith('tofu-') ? release('opentofu', text.slice('tofu-'.length)) : release('terraform', text)
}

export function toolName(tool: Tool): string {
  return tool === 'opentofu' ? 'OpenTofu' : 'Terraform'
}

/** Terraform's releases, then OpenTofu's. */
export function compareReleases(a: Release, b: Release): number {
  return compareText(b.tool, a.tool) || compareVersions(a.version, b.version)
}
