import { type Bound, parseConstraint } from '../constraint'
import { parseVersion } from '../version'
import { majorOf } from './address'
import { admitsProvider, isPrerelease, isProviderConstraint, lowestAdmitted } from './constraint'

const NUMBER = /\d[\w.+-]*/

function segmentsOf(version: string): number[] {
  return [...(parseVersion(version)?.segments ?? [])]
}

/** `5.0` gives `6.0` and `5.31` gives `6.46`. `5.31.0` gives `6.46.0`, as does `5.0.0` where `~>` fixes the minor. */
function floorLike({ operator, version: { segments } }: Bound, to: string): string {
  const [major = 0, minor = 0, patch = 0] = segmentsOf(to)
  const fixesMinor = operator === '~>' && segments.length > 2
  const isWholeMajor = major > 0 && !fixesMinor && segments.slice(1).every((segment) => segment === 0)
  const floor = isWholeMajor ? [major, 0, 0] : [major, minor, segments[2] ? patch : 0]
  return floor.slice(0, Math.max(segments.length, isWholeMajor ? 1 : 2)).join('.')
}

/** The next major for a bound such as `< 6.0`, and else the next minor. */
function ceilingLike({ version: { segments } }: Bound, to: string): string {
  const [major = 0, minor = 0] = segmentsOf(to)
  const isWholeMajor = segments.slice(1).every((segment) => segment === 0)
  return (isWholeMajor ? [major + 1, 0, 0] : [major, minor + 1, 0]).slice(0, segments.length).join('.')
}

/** The constraint as its authors would write it for another version: each bound keeps its operator, spacing and precision. */
export function upgradeProviderConstraint(constraint: string, to: string): string {
  const bounds = isProviderConstraint(constraint) && parseConstraint(constraint)
  // Only an exact constraint admits a pre-release.
  if (isPrerelease(to)) return to
  const ofMajor = `~> ${majorOf(to)}.0`
  if (!bounds) return ofMajor
  const parts = constraint.split(',').flatMap((part, index) => {
    const bound = bounds[index]
    const admits = admitsProvider(part, to)
    switch (bound?.operator) {
      case '!=':
        return admits ? part : []
      case '<':
        return admits ? part : part.replace(NUMBER, ceilingLike(bound, to))
      case '=':
      case '<=':
        return admits ? part : part.replace(NUMBER, to)
      case '>':
      case '>=':
      case '~>':
        if (admits && majorOf(bound.version.segments.join('.')) === majorOf(to)) return part
        return part.replace(/^(\s*)>(?!=)/, '$1>=').replace(NUMBER, floorLike(bound, to))
      default:
        return part
    }
  })
  const upgraded = parts.join(',').trim()
  return admitsProvider(upgraded, to) ? upgraded : ofMajor
}

/** For a module that stacks on both versions call. It admits no later major, which nobody has judged. */
export function widenProviderConstraint(constraint: string, to: string): string {
  const floor = lowestAdmitted([constraint])
  if (!floor || isPrerelease(to) || !admitsProvider(`>= ${floor}`, to)) return upgradeProviderConstraint(constraint, to)
  const [major = 0, minor = 0] = segmentsOf(to)
  return `>= ${floor.replace(/\.0$/, '')}, < ${major > 0 ? `${major + 1}.0` : `0.${minor + 1}`}`
}
