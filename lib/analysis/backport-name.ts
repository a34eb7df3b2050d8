import { parseTagName } from '@/lib/terraform/tags'
import { parseVersion } from '@/lib/terraform/version'

/**
 * An unused tag name that sorts directly after the tag, so that it becomes the nearest one: the next patch or, if that
 * is taken, a pre-release of it. Null for a tag that is not a version.
 */
export function nextPatchName(tag: string, taken: ReadonlySet<string>): string | null {
  const { prefix, version, prerelease } = parseTagName(tag)
  const parsed = parseVersion(version ?? '')
  if (version === null || !parsed) return null
  const stem = tag.slice(0, -version.length)
  const isFree = (candidate: string): boolean => ['', 'v', 'V'].every((v) => !taken.has(prefix + v + candidate))

  const [major = 0, minor = 0, ...patch] = parsed.segments
  const next = [major, minor, ...patch.slice(0, -1), (patch.at(-1) ?? 0) + 1].join('.')
  if (!prerelease && isFree(next)) return stem + next
  const base = prerelease ? `${withoutBuild(version)}.` : `${next}-`
  for (let count = 1; ; count++) {
    if (isFree(`${base}backport.${count}`)) return `${stem}${base}backport.${count}`
  }
}

export function isBackportOfRelease(tag: string): boolean {
  return /\d-backport\.\d+$/.test(tag)
}

export function isBackportOfPrerelease(tag: string, prerelease: string | null): boolean {
  return prerelease !== null && tag.startsWith(`${withoutBuild(prerelease)}.backport.`)
}

function withoutBuild(version: string): string {
  return version.replace(/\+[\w.~-]+$/, '')
}
