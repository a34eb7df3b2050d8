import * as z from 'zod'
import { cached } from '@/lib/common/collections'
import { isIdentifier, joinAddress } from '../address'
import type { Trigger } from '../compatibility/state-reads'
import { classifyProviders, flatTarget, outputNamesIn, type StateContent } from './format4'
import type { StateRead, StateResource } from './summary'

const resourceSchema = z.object({
  type: z.string(),
  provider: z.string().nullish(),
  primary: z.object({ attributes: z.unknown().optional(), tainted: z.boolean().nullish() }).nullish(),
})

export const format3Schema = z.object({
  modules: z.array(
    z.object({
      path: z.array(z.string()),
      outputs: z.unknown().optional(),
      resources: z.record(z.string(), resourceSchema).nullish(),
    }),
  ),
})

export function readFormat3(state: z.infer<typeof format3Schema>): StateContent {
  const resources = new Map<string, StateResource>()
  const providers = new Set<string>()
  const reads: StateRead[] = []
  for (const { path, resources: entries } of state.modules) {
    const module = path
      .slice(1)
      .map((name) => `module.${name}`)
      .join('.')
    for (const [id, { type, provider, primary }] of Object.entries(entries ?? {})) {
      const parts = id.split('.')
      const name = parts.splice(0, id.startsWith('data.') ? 3 : 2).join('.')
      const key = parts.length > 0 ? Number(parts[0]) : null
      const resource = cached(resources, joinAddress(module, name), (): StateResource => ({ module, name, keys: [] }))
      resource.keys.push(key)
      if (primary?.tainted) (resource.tainted ??= []).push(key)
      providers.add(provider || `provider.${type.split('_')[0]}`)
      if (type === 'terraform_remote_state') {
        reads.push({ block: joinAddress(module, name), target: flatTarget(primary?.attributes) })
      }
    }
  }
  // Later releases convert the whole state to read any of it. They let a resource's own name pass.
  const names = [
    ...state.modules.flatMap(({ path }) => path),
    ...[...providers].flatMap((address) => address.split('.')),
  ]
  const triggers: Trigger[] = names.every(isIdentifier) ? [] : ['unconvertible']
  const content = {
    usesProviderForEach: false,
    checkKinds: [],
    triggers,
    resources: [...resources.values()],
    reads,
    ...outputNamesIn(state.modules.find(({ path }) => path.length === 1)?.outputs),
  }
  return { ...classifyProviders([...providers]), ...content }
}
