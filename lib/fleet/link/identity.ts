import { groupBy } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { locationUrl, type StateLocation } from '@/lib/terraform/state/location'
import type { Stack, StackCode } from '../model'

const SLUG_LENGTH = 48

function shortKey(key: string): string {
  return key.replace(/(\/(terraform|tofu|default))?\.tfstate$/, '') || key
}

function idFrom(label: string, identity: string): string {
  const slug = label
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(-SLUG_LENGTH)
    .replace(/^-|-$/g, '')
  return `${slug || 'stack'}-${digest(identity).slice(0, 10)}`
}

/** The id follows the state, so it survives a move of the code, and the code's arrival or removal. */
export function idOfState(location: StateLocation): string {
  return idFrom(shortKey(location.key), locationUrl(location))
}

export function idOfCode({ repo, path, variant }: StackCode): string {
  return idFrom(path, JSON.stringify([repo, path, variant]))
}

/** Ever longer names for a stack. */
function namesOf({ id, code, location }: Stack): string[] {
  if (!code)
    return location
      ? [shortKey(location.key), `${location.bucket}/${shortKey(location.key)}`, locationUrl(location)]
      : [id]
  const suffix = code.variant ? ` [${code.variant}]` : ''
  return code.path === '.' ? [code.repo + suffix, id] : [code.path + suffix, `${code.repo}/${code.path}${suffix}`, id]
}

/** Gives each stack the shortest name that no other has. */
export function nameStacks(stacks: Stack[]): void {
  const taken = new Set<string>()
  let unnamed = stacks.map((stack) => ({ stack, names: namesOf(stack) }))
  for (let level = 0; unnamed.length > 0; level++) {
    const groups = groupBy(unnamed, ({ stack, names }) => names[level] ?? `${stack.id}-${level}`)
    unnamed = []
    for (const [name, rivals] of groups) {
      const withCode = rivals.filter(({ stack }) => stack.code)
      const [winner] = withCode.length === 1 ? withCode : rivals.length === 1 ? rivals : []
      if (winner && !taken.has(name)) winner.stack.name = name
      for (const rival of rivals) if (rival !== winner || taken.has(name)) unnamed.push(rival)
      taken.add(name)
    }
  }
}
