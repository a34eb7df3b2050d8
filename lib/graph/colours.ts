import { hcl, interpolateLab, piecewise } from 'd3'
import { cached } from '@/lib/common/collections'
import { compareReleases, releaseFrom } from '@/lib/terraform/version'

/** Takes `1.9.8` or `tofu-1.9.1`, or null for an unknown version, and gives `#rrggbb`. */
export type VersionScale = (release: string | null) => string

export const UNKNOWN_COLOUR = '#9a9da5'

// From old to new. It darkens as it runs from yellow to blue, which red-green colour blindness leaves intact. It has
// no red, which marks broken reads, and stops short of white and black, so that one scale serves both themes.
const ramp: (position: number) => string = piecewise(interpolateLab, [
  '#f6b73c',
  '#9cc84b',
  '#2fb68e',
  '#1c9bc4',
  '#3f6fdf',
  '#7444c8',
])
/** Neighbours differ by at least this much CIE lightness, so that telling them apart never rests on hue. */
const LIGHTNESS_GAP = 12
const [LIGHTEST, DARKEST] = [82, 42]

/** `age` counts steps back from the newest release. Where even steps would be too small, lightness zigzags. */
function lightnessAt(age: number, steps: number): number {
  const range = LIGHTEST - DARKEST
  if (range / steps >= LIGHTNESS_GAP) return DARKEST + (range * age) / steps
  const drift = (range - LIGHTNESS_GAP) / (steps + 1)
  return DARKEST + drift * age + ((LIGHTNESS_GAP + drift) * (1 - Math.cos(Math.PI * age))) / 2
}

function compare(a: string, b: string): number {
  return compareReleases(releaseFrom(a), releaseFrom(b))
}

/**
 * Spreads the releases evenly by rank, not by number: 1.5.6 and 1.5.7 differ in what they can read, and must look it.
 * The list is oldest first. A release that is not in the list, such as one from a stack's history, falls between its neighbours.
 */
export function versionScale(releases: readonly string[]): VersionScale {
  const steps = Math.max(releases.length - 1, 2)
  const colours = new Map<string, string>()

  function colourOf(release: string): string {
    const position = releases.indexOf(release)
    const age =
      position >= 0
        ? releases.length - 1 - position
        : releases.filter((other) => compare(other, release) > 0).length - 0.5
    const colour = hcl(ramp(1 - age / steps))
    colour.l = lightnessAt(age, steps)
    return colour.formatHex()
  }

  return (release) => (release === null ? UNKNOWN_COLOUR : cached(colours, release, () => colourOf(release)))
}

/** Black or white, whichever shows better on the colour. Only the pure ones reach a contrast of 4.5 on every colour. */
export function inkOn(colour: string): string {
  return hcl(colour).l > 49.5 ? '#000000' : '#ffffff'
}
