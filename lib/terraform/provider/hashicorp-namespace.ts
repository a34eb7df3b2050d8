/** Providers that HashiCorp publishes, and that 0.12 could already install. */
const PUBLISHED = new Set(
  'ad archive aws azuread azurerm azurestack boundary cloudinit consul dns external google google-beta hcp hcs helm http kubernetes kubernetes-alpha local nomad null opc oraclepaas random template terraform tfe time tls vault vsphere'.split(
    ' ',
  ),
)

/** Takes a source as `providerName` spells it, which puts a provider that has none under `hashicorp/`. */
export function mayLackSource(source: string): boolean {
  return source.startsWith('hashicorp/') && !PUBLISHED.has(source.slice('hashicorp/'.length))
}
