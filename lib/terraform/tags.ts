import { compareText } from '@/lib/common/collections'
import { compareVersions, parseVersion } from './version'

export interface TagName {
  /** What stands before the version, such as `vpc/` in `vpc/v1.2.0`. Tags with one prefix form a series. */
  prefix: string
  /** Null for a tag that is no version, such as `stable`. */
  version: string | null
  prerelease: boolean
}

export function parseTagName(name: string): TagName {
  const start = /(?<=^|[/_@-])[vV]?\d+\.\d|(?<=^|[/_@-])[vV]\d+$|^\d+$/.exec(name)?.index
  const version = start === undefined ? '' : name.slice(start).replace(/^[vV]/, '')
  const parsed = parseVersion(version)
  if (!parsed) return { prefix: name, version: null, prerelease: false }
  return { prefix: name.slice(0, start), version, prerelease: parsed.prerelease !== '' }
}

/** By series, then by version. Tags that are no version come last. */
export function sortTags<Tag extends { name: string }>(tags: readonly Tag[]): Tag[] {
  return tags
    .map((tag) => ({ tag, ...parseTagName(tag.name) }))
    .sort(
      (a, b) =>
        Number(!a.version) - Number(!b.version) ||
        compareText(a.prefix, b.prefix) ||
        compareVersions(a.version ?? '0', b.version ?? '0') ||
        compareText(a.tag.name, b.tag.name),
    )
    .map(({ tag }) => tag)
}

/** Of tags in order, the one named and the later ones of its series. */
export function tagsFrom<Tag extends { name: string }>(tags: readonly Tag[], name: string): Tag[] {
  const start = tags.findIndex((tag) => tag.name === name)
  if (start < 0) return []
  const { prefix } = parseTagName(name)
  return tags.slice(start).filter((tag) => parseTagName(tag.name).prefix === prefix)
}
