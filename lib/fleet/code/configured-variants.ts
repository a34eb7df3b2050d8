import { groupBy, required, unique } from '@/lib/common/collections'
import { locationUrl } from '@/lib/terraform/state/location'
import { namedIn } from '../environment-names'
import type { StackCode } from '../model'
import type { FolderReading } from './reading'
import { distinctProblems } from './stack-problems'

/** A folder as it reads with the settings of one of the `variants` in tfleet.yaml, or of none. */
export interface VariantReading {
  name: string | null
  reading: FolderReading
}

/** A stack of one such reading, and what it becomes in the folder's. */
interface Kept {
  from: VariantReading
  stack: StackCode
  changes: Partial<StackCode>
}

/**
 * Makes one reading of those of a folder's variants. A backend file or workspace that is named after a variant belongs
 * to that variant alone. Any other is a stack in each variant, unless its state is the same in all of them.
 *
 * @param readPlain reads the folder as no variant
 */
export function combineVariants(variants: VariantReading[], readPlain: () => VariantReading): FolderReading {
  const names = variants.flatMap(({ name }) => name ?? [])
  const ownersOf = ({ variant }: StackCode): string[] => namedIn(variant ?? '', names)
  const all = variants.flatMap((from) => from.reading.stacks.map((stack) => ({ from, stack })))
  const paired = all.filter(({ from, stack }) => ownersOf(stack).includes(from.name ?? ''))
  const unpaired = all.filter(({ stack }) => ownersOf(stack).length === 0)
  const inVariant = ({ from, stack }: Omit<Kept, 'changes'>, label: string | null): Kept => ({
    from,
    stack,
    changes: { variant: [from.name, label].filter(Boolean).join(':'), configuredVariant: required(from.name) },
  })

  const kept = [...groupBy(paired, ({ from, stack }) => `${from.name}\n${stack.path}`).values()].flatMap((group) =>
    group.map((one) => inVariant(one, group.length > 1 ? one.stack.variant : null)),
  )
  let plain: VariantReading | undefined
  for (const group of groupBy(unpaired, ({ stack }) => identityOf(stack)).values()) {
    const first = required(group[0])
    const state = stateOf(first.stack)
    const hasOneState = state !== null && group.every(({ stack }) => stateOf(stack) === state)
    if (hasOneState && paired.length > 0) {
      plain ??= readPlain()
      const stack = plain.reading.stacks.find((other) => other.path === first.stack.path && stateOf(other) === state)
      if (stack) {
        kept.push({ from: plain, stack, changes: { variant: first.stack.variant, claim: first.stack.claim } })
        continue
      }
    }
    const isSameInAll = group.length > 1 && unique(group.map(({ stack }) => JSON.stringify(stack))).length === 1
    if (hasOneState && isSameInAll) kept.push({ ...first, changes: {} })
    else kept.push(...group.map((one) => inVariant(one, one.stack.variant)))
  }

  const readings = variants.map(({ reading }) => reading)
  const harmless = distinctProblems(readings.flatMap((reading) => reading.harmless ?? []))
  const patterns = kept.flatMap(({ from, stack, changes }) =>
    (from.reading.patterns ?? [])
      .filter(({ path, variant }) => path === stack.path && variant === stack.variant)
      .map((uses) => ({ ...uses, variant: changes.variant ?? stack.variant })),
  )
  return {
    ...required(readings[0]),
    stacks: kept.map(({ stack, changes }) => ({ ...stack, ...changes })),
    standsAlone: readings.some(({ standsAlone }) => standsAlone),
    uses: unique(readings.flatMap(({ uses }) => uses)),
    problems: distinctProblems(readings.flatMap(({ problems }) => problems)),
    harmless: harmless.length > 0 ? harmless : undefined,
    patterns: patterns.length > 0 ? patterns : undefined,
  }
}

function identityOf({ path, backendFile, workspace }: StackCode): string {
  return JSON.stringify([path, backendFile, workspace])
}

function stateOf({ backend }: StackCode): string | null {
  if (backend.kind === 's3') return locationUrl(backend)
  return backend.kind === 'foreign' ? backend.locator : null
}
