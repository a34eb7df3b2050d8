import type { Finding } from '@/lib/upgrades/finding'
import { MODULES, stackNamed } from './fleet'
import { assessStacks, type StackSpec } from './readiness'
import type { Files } from './temporary'

export function needs(constraint: string, source = 'hashicorp/aws', name = source.split('/').at(-1)): string {
  return `terraform {\n  required_providers {\n    ${name} = {\n      source  = "${source}"\n      version = "${constraint}"\n    }\n  }\n}\n`
}

export function lockEntry(version: string, source = 'hashicorp/aws', host = 'registry.terraform.io'): string {
  return `provider "${host}/${source}" {\n  version = "${version}"\n  hashes = [\n    "h1:a=",\n  ]\n}\n`
}

export function lock(...entry: Parameters<typeof lockEntry>): Files {
  return { '.terraform.lock.hcl': lockEntry(...entry) }
}

/** A stack on Terraform 1.9.8 that is locked at a provider's version, with a constraint for its major. */
export function lockedAt(provider: string, code = '', files: Files = {}): StackSpec {
  const [name, version] = provider.includes('@') ? provider.split('@') : ['aws', provider]
  const source = name.includes('/') ? name : `hashicorp/${name}`
  const constraint = needs(`~> ${version.split('.')[0]}.0`, source)
  return { version: '1.9.8', code, files: { 'versions.tf': constraint, ...lock(version, source), ...files } }
}

export function callOf(name: string, tag: string, repo = name): string {
  return `module "${name}" {\n  source = "git::${MODULES}/${repo}.git?ref=${tag}"\n}\n`
}

export function placesOf({ evidence }: Finding): string[] {
  return evidence.map((each) => (each.kind === 'file' ? `${each.file}:${each.line}` : each.url))
}

/** Each as `blocker app/main.tf:2`. */
export function summaries(findings: Finding[]): string[] {
  return findings.map((finding) => [finding.severity, ...placesOf(finding)].join(' '))
}

/** The stack `app`, locked at one version of a provider, for a target. */
export async function upgradeCode(code: string, { from = '5.100.0', to = 'aws@6.46.0', files = {} as Files } = {}) {
  return stackNamed(await assessStacks(to, { app: lockedAt(from, code, files) }), 'app')
}

/** As `terraform providers schema -json` writes it. Each type has an `id` and the given attributes. */
export function schemaJson(source: string, types: Record<string, Record<string, object>>): string {
  const schemas = Object.entries(types).map(([type, attributes]) => [
    type,
    { version: 0, block: { attributes: { id: { type: 'string', computed: true }, ...attributes } } },
  ])
  const provider = { provider: { version: 0, block: {} }, resource_schemas: Object.fromEntries(schemas) }
  return JSON.stringify({ format_version: '1.0', provider_schemas: { [`registry.terraform.io/${source}`]: provider } })
}

export const OPTIONAL = { type: 'string', optional: true, description: 'Left out of the facts' }

/** A state that holds one instance of each resource, by address. */
export function stateHolding(addresses: string[], source = 'hashicorp/aws'): string {
  const resources = addresses.map((address) => {
    const [, module, data, type, name] = /^(?:(module\.\w+)\.)?(data\.)?(\w+)\.(\w+)$/.exec(address)!
    const provider = `provider["registry.terraform.io/${source}"]`
    return { module, mode: data ? 'data' : 'managed', type, name, provider, instances: [{ attributes: { id: '1' } }] }
  })
  return JSON.stringify({ version: 4, terraform_version: '1.9.8', serial: 1, lineage: 'a', resources })
}

export const EIP = 'resource "aws_eip" "nat" {\n  vpc = true\n}\n'
export const NEW_EIP = 'resource "aws_eip" "nat" {\n  domain = "vpc"\n}\n'
