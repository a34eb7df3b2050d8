import { factsBehind } from '@/lib/analysis/admission'
import { unique } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import { isAtLeast, type Release } from '@/lib/terraform/version'

const DEFAULT_NAMESPACE = 'hashicorp/'

/** The common providers that HashiCorp publishes. One that is missing here only causes a needless warning. */
const HASHICORPS_OWN = new Set([
  ...['aws', 'azuread', 'azurerm', 'google', 'google-beta', 'helm', 'kubernetes'],
  ...['consul', 'nomad', 'tfe', 'vault'],
  ...['archive', 'cloudinit', 'dns', 'external', 'http', 'local', 'null', 'random', 'template', 'time', 'tls'],
])

/**
 * From 0.13, a provider with no `source` is taken to be HashiCorp's, in each module on its own. These are the providers
 * for which that is likely to be wrong, if the upgrade crosses 0.13.
 */
export function unsourcedProviders(tree: OutlineTree, from: Release, to: Release): string[] {
  if (isAtLeast(from.version, '0.13.0') || !isAtLeast(to.version, '0.13.0')) return []
  return unique(factsBehind(tree, 'providers').map(({ name }) => name))
    .filter((name) => name.startsWith(DEFAULT_NAMESPACE))
    .map((name) => name.slice(DEFAULT_NAMESPACE.length))
    .filter((name) => !HASHICORPS_OWN.has(name))
}

/** A clause; '' for no providers. */
export function describeUnsourced(providers: string[]): string {
  if (providers.length === 0) return ''
  const [needs, it] = providers.length === 1 ? ['needs', 'it'] : ['each need', 'them']
  const names = listOf(providers.map((name) => `\`${name}\``))
  return `from 0.13, ${names} ${needs} a \`source\` in \`required_providers\`, unless HashiCorp publishes ${it}`
}
