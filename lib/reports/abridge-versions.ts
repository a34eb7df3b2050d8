const MOST_VERSIONS = 5

/** Of a long list of versions, oldest first, those in the middle are only counted. The oldest always show. */
export function abridgeVersions<Item>(versions: readonly Item[]): { before: Item[]; hidden: number; after: Item[] } {
  if (versions.length <= MOST_VERSIONS) return { before: [...versions], hidden: 0, after: [] }
  return { before: versions.slice(0, 2), hidden: versions.length - 4, after: versions.slice(-2) }
}
