import { closest, distance } from 'fastest-levenshtein'

/** The known name that was probably meant, if one is close enough to be a typing error. */
export function likelyName(written: string, known: readonly string[]): string | null {
  const nearest = closest(written.toLowerCase(), known)
  return distance(written.toLowerCase(), nearest) <= Math.max(2, written.length / 3) ? nearest : null
}
