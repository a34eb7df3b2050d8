import { compareText, groupBy } from '@/lib/common/collections'
import { matchesAny } from '@/lib/config/globs'
import { DEFAULT_WORKSPACE, locationUrl, type StateLocation } from '@/lib/terraform/state/location'
import type { SourceStatus, Stack, StackCode, StateObject } from '../model'
import { idOfCode, idOfState, nameStacks } from './identity'
import { indexStates, standaloneStates } from './state-objects'
import { withTidiedKeys } from './untidy-keys'

const MAX_NAMED_RIVALS = 20

function urlOf({ backend }: StackCode): string | null {
  return backend.kind === 's3' ? locationUrl(backend) : null
}

/** Whether a complete listing would have shown the object. */
export function isCovered({ bucket, key }: StateLocation, sources: readonly SourceStatus[]): boolean {
  return sources.some(
    ({ coverage, readAt }) =>
      readAt !== null &&
      coverage?.bucket === bucket &&
      key.startsWith(coverage.prefix) &&
      (coverage.include.length === 0 || matchesAny(coverage.include, key)) &&
      !matchesAny(coverage.exclude, key),
  )
}

/** Joins code to state by bucket and key, and by nothing else. */
export function joinStacks(
  written: readonly StackCode[],
  objects: readonly StateObject[],
  sources: readonly SourceStatus[],
): Stack[] {
  const states = indexStates(objects)
  const code = written.map((stack) => withTidiedKeys(stack, states))
  const stacks: Stack[] = []
  const claimants = groupBy(settleClaims(code, states), urlOf)
  for (const [url, owners] of claimants) {
    const joined = owners.map((owner, index) => withCode(owner, (url && states.get(url)) || null, index === 0, sources))
    // Folders that run in workspaces often agree on a default state, which none of them ever writes.
    const isRival = ({ code, state }: Stack): boolean => url !== null && (state !== null || code?.claim === 'firm')
    const rivals = joined.filter(isRival)
    for (const stack of joined) {
      if (rivals.length > 1 && isRival(stack))
        stack.sharesStateWith = rivals
          .slice(0, MAX_NAMED_RIVALS)
          .filter((other) => other !== stack)
          .map(({ id }) => id)
      stacks.push(stack)
    }
  }

  const reads = [...code.flatMap((stack) => stack.reads), ...objects.flatMap(({ summary }) => summary?.reads ?? [])]
  const readUrls = new Set(reads.map(({ target }) => (target.kind === 's3' ? locationUrl(target) : null)))
  const unclaimed = groupBy(
    [...states].filter(([url]) => !claimants.has(url)),
    ([url]) => readUrls.has(url),
  )
  const objectsOf = (isRead: boolean): StateObject[] => unclaimed.get(isRead)?.map(([, object]) => object) ?? []
  for (const state of [...objectsOf(true), ...standaloneStates(objectsOf(false), states.values())]) {
    const location = { bucket: state.bucket, key: state.key }
    stacks.push({
      id: idOfState(location),
      name: '',
      location,
      code: null,
      state,
      missingState: null,
      sharesStateWith: [],
      looseReads: [],
    })
  }
  nameStacks(stacks)
  return stacks.sort((a, b) => compareText(a.name, b.name))
}

function withCode(
  code: StackCode,
  state: StateObject | null,
  isFirstClaimant: boolean,
  sources: readonly SourceStatus[],
): Stack {
  const { backend } = code
  const location = backend.kind === 's3' ? { bucket: backend.bucket, key: backend.key } : null
  const id = location && isFirstClaimant ? idOfState(location) : idOfCode(code)
  const whyMissing = (): Stack['missingState'] => {
    if (location) return isCovered(location, sources) ? 'absent' : 'not-scanned'
    return backend.kind === 'foreign' ? 'other-backend' : 'unresolved'
  }
  return {
    id,
    name: '',
    location,
    code,
    state,
    missingState: state ? null : whyMissing(),
    sharesStateWith: [],
    looseReads: [],
  }
}

/** Decides the claims that depend on what the buckets hold. */
function settleClaims(code: readonly StackCode[], states: Map<string, StateObject>): StackCode[] {
  const firmUrls = new Set(code.filter(({ claim }) => claim === 'firm').map(urlOf))
  const defaults = groupBy(
    code.filter(({ claim }) => claim === 'default-workspace'),
    urlOf,
  )
  const stands = (stack: StackCode): boolean => {
    const url = urlOf(stack)
    // A default state that many folders have in common is no more one's than another's.
    if (stack.claim === 'default-workspace' && defaults.get(url)?.length !== 1) return false
    return stack.claim === 'firm' || (url !== null && states.has(url) && !firmUrls.has(url))
  }
  const byBackend = groupBy(code, ({ repo, path, backendFile }) => `${repo}\n${path}\n${backendFile}`)
  return [...byBackend.values()].flatMap((variants) => {
    const standing = variants.filter(stands)
    const kept = standing.length > 0 ? standing : variants.filter(({ claim }) => claim === 'default-workspace')
    return kept.map((stack) =>
      kept.length === 1 && stack.variant === DEFAULT_WORKSPACE ? { ...stack, variant: null } : stack,
    )
  })
}
