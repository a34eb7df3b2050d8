import { cached } from '@/lib/common/collections'
import { compareParsed, formatVersion, parseVersion, type Version } from './version'

type Operator = '=' | '!=' | '>' | '>=' | '<' | '<=' | '~>'

export interface Bound {
  operator: Operator
  version: Version
}

const parsedConstraints = new Map<string, Bound[] | null>()

/** HashiCorp's constraint syntax, which is not npm's. Null when Terraform would reject the text. */
export function parseConstraint(text: string): Bound[] | null {
  return cached(parsedConstraints, text, () => {
    const bounds: Bound[] = []
    for (const part of text.split(',').map((piece) => piece.trim())) {
      const operator = /^(~>|[!<>]?=|[<>])/.exec(part)?.[0] as Operator | undefined
      const version = parseVersion(part.slice(operator?.length).trimStart())
      if (!version) return null
      bounds.push({ operator: operator ?? '=', version })
    }
    return bounds
  })
}

export function satisfies(version: string, constraint: string): boolean {
  const parsed = parseVersion(version)
  return parsed !== null && (parseConstraint(constraint)?.every((bound) => meets(parsed, bound)) ?? false)
}

function meets(version: Version, bound: Bound): boolean {
  const order = compareParsed(version, bound.version)
  if (bound.operator === '=') return order === 0
  if (bound.operator === '!=') return order !== 0
  if (version.prerelease && !bound.version.prerelease) return false
  if (bound.operator === '>') return order > 0
  if (bound.operator === '>=') return order >= 0
  if (bound.operator === '<') return order < 0
  if (bound.operator === '<=') return order <= 0
  return order >= 0 && meetsPessimistic(version, bound.version)
}

/** `~>` fixes every written segment but the last, so one segment alone has no upper bound. */
function meetsPessimistic(version: Version, floor: Version): boolean {
  if (floor.segments.length > 3 || Boolean(floor.prerelease) !== Boolean(version.prerelease)) return false
  return floor.segments.slice(0, -1).every((segment, index) => segment === (version.segments[index] ?? 0))
}

/** The one version that the constraint admits, if it names one. */
export function pinnedBy(constraint: string): string | null {
  const exact = parseConstraint(constraint)?.find((bound) => bound.operator === '=')
  return exact ? formatVersion(exact.version) : null
}

export function lowerBoundOf(constraint: string): string | null {
  const floors = (parseConstraint(constraint) ?? []).filter(({ operator }) => ['=', '>', '>=', '~>'].includes(operator))
  const highest = floors
    .map((bound) => bound.version)
    .sort(compareParsed)
    .at(-1)
  return highest ? formatVersion(highest) : null
}

export function hasUpperBound(constraint: string): boolean {
  return (parseConstraint(constraint) ?? []).some(({ operator, version }) =>
    operator === '~>' ? version.segments.length > 1 : ['=', '<', '<='].includes(operator),
  )
}
