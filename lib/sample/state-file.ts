import { digest } from '@/lib/common/digest'
import { formatAddress, parseAddress } from '@/lib/terraform/address'
import { isAtLeast } from '@/lib/terraform/version'

export interface StateSpec {
  version: string
  /** Instance addresses. */
  resources: string[]
  /** By the name of the data block. */
  reads?: Record<string, { bucket: string; key: string }>
  /** Variables whose validations the state records. */
  validations?: string[]
}

/** A format 4 state as Terraform lays it out. `seed` makes its lineage, serial and ids its own. */
export function stateFile(seed: string, { version, resources, reads = {}, validations = [] }: StateSpec): string {
  const providerOf = (name: string): string => {
    if (!isAtLeast(version, '0.13.0')) return `provider.${name}`
    return `provider["${name === 'terraform' ? 'terraform.io/builtin' : 'registry.terraform.io/hashicorp'}/${name}"]`
  }
  const managed = new Map<string, { instances: object[] } & Record<string, unknown>>()
  for (const text of resources) {
    const address = parseAddress(text) ?? []
    const { name: typeAndName = '', key = null } = address.at(-1) ?? {}
    const [type = '', name] = typeAndName.split('.')
    const module = formatAddress(address.slice(0, -1))
    const resource = managed.get(module + typeAndName) ?? {
      ...(module && { module }),
      mode: 'managed',
      type,
      name,
      provider: providerOf(type.split('_')[0] ?? ''),
      instances: [],
    }
    resource.instances.push({
      ...(key !== null && { index_key: key }),
      schema_version: 0,
      attributes: { id: digest(seed + text).slice(0, 17) },
    })
    managed.set(module + typeAndName, resource)
  }
  const data = Object.entries(reads).map(([name, location]) => ({
    mode: 'data',
    type: 'terraform_remote_state',
    name,
    provider: providerOf('terraform'),
    instances: [
      {
        schema_version: 0,
        attributes: {
          backend: 's3',
          config: { value: location, type: ['object', { bucket: 'string', key: 'string' }] },
          workspace: null,
        },
      },
    ],
  }))
  const checks = validations.map((name) => ({
    object_kind: 'var',
    config_addr: `var.${name}`,
    status: 'pass',
    objects: [{ object_addr: `var.${name}`, status: 'pass' }],
  }))
  const state = {
    version: 4,
    terraform_version: version,
    serial: (parseInt(digest(seed).slice(0, 4), 16) % 200) + 3,
    lineage: digest(`lineage ${seed}`),
    outputs: {},
    resources: [...data, ...managed.values()],
    ...(isAtLeast(version, '1.3.0') && { check_results: checks.length > 0 ? checks : null }),
  }
  return `${JSON.stringify(state, null, 2)}\n`
}
