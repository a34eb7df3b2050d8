import { cached } from '@/lib/common/collections'
import { isAtLeast, type Release } from '../version'

/** From the first version up to, and not including, the second. */
export type Range = readonly [from: string, before?: string]

/** A set of releases. */
export interface Span {
  terraform?: readonly Range[]
  opentofu?: readonly Range[]
}

export interface Sourced {
  /** `ran`: real binaries on both sides of the boundary agree. `read`: known from source or a changelog alone. */
  evidence: 'ran' | 'read'
  /** Where the exact boundary was read, in hashicorp/terraform unless it says otherwise. */
  source: string
}

export const FIRST_OPENTOFU = '1.6.0'

const answers = new WeakMap<Span, Map<Release, boolean>>()

export function isWithin(span: Span, release: Release): boolean {
  return cached(
    cached(answers, span, () => new Map()),
    release,
    () => {
      // A pre-release behaves as the release that it leads to.
      const [core = release.version] = release.version.split('-')
      const ranges = span[release.tool] ?? []
      return ranges.some(([from, before]) => isAtLeast(core, from) && !(before && isAtLeast(core, before)))
    },
  )
}

/** Every release from these on. Null means never. */
export function since(terraform: string | null, opentofu: string | null = FIRST_OPENTOFU): Span {
  return { terraform: terraform ? [[terraform]] : [], opentofu: opentofu ? [[opentofu]] : [] }
}

export function between(from: string, before: string): Span {
  return { terraform: [[from, before]] }
}
