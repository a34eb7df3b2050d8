import table from './sensitive-attributes.json' with { type: 'json' }

const PATHS: Readonly<Record<string, string>> = table
const LISTED_PROVIDERS = new Set(['terraform', 'null', 'time', ...Object.keys(PATHS).map(providerOf)])
const SOUNDS_SECRET =
  /(password|passphrase|secret|token|credentials?|(private|api|access|secret|license)_key|connection_(string|uri)|kube_?config)(_(pem|value|raw|base64))?$/
const CONTENT = /^((binary_)?data(_json)?|(plaintext_)?value|key|result|content|payload)$/

function providerOf(type: string): string {
  return type.replace(/^data\./, '').split('_')[0] ?? ''
}

/**
 * The paths of the sensitive attributes of `aws_db_instance` or `data.aws_ssm_parameter`. Null if its provider is not
 * among those that scripts/write-sensitive-attributes.ts has read.
 */
export function sensitivePathsOf(type: string): string[][] | null {
  if (Object.hasOwn(PATHS, type)) return PATHS[type]?.split(' ').map((path) => path.split('.')) ?? []
  return LISTED_PROVIDERS.has(providerOf(type)) ? [] : null
}

/** For the other providers, the names are all that there is to go by. */
export function soundsSecret(attribute: string): boolean {
  return SOUNDS_SECRET.test(attribute)
}

/** Whether a type such as `vault_generic_secret` is named after the secret that it holds. */
export function holdsSecret(type: string): boolean {
  return SOUNDS_SECRET.test(type.replace(/(_kv|_version|_v\d)+$/, ''))
}

/** Whether it is the attribute in which such a type keeps its secret. */
export function isContent(attribute: string): boolean {
  return CONTENT.test(attribute)
}
