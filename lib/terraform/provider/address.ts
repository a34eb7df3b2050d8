import { UserError } from '@/lib/common/errors'
import { redactUrls } from '@/lib/common/text'
import { providerName } from '../lock-file'
import { exactVersion } from '../version'

export interface ProviderVersion {
  /** As `providerName` spells it. */
  source: string
  version: string
}

export interface ProviderRelease {
  version: string
  /** The lowest major version of the plugin protocol that it speaks, if the registry says. */
  protocol: number | null
}

/** The provider of `terraform_remote_state`, under its address and its name before 0.13. It has no version of its own. */
export function isBuiltInProvider(source: string): boolean {
  return source === 'terraform.io/builtin/terraform' || source === 'hashicorp/terraform'
}

const SOURCE = /^(([a-z\d][a-z\d.-]*(:\d+)?\/)?[a-z\d][\w-]*\/)?[a-z\d][\w-]*$/i

export function isProviderSource(text: string): boolean {
  return SOURCE.test(text)
}

/** `aws@6`, `hashicorp/aws@6.46.0` or `HOST/NAMESPACE/NAME@latest`. The version is left as it was written. */
export function splitProviderVersion(text: string): ProviderVersion | null {
  const [source = '', version, ...more] = text.split('@')
  return isProviderSource(source) && version && more.length === 0 ? { source: providerName(source), version } : null
}

/** For a schema, which is that of one release. */
export function parseExactProvider(text: string): ProviderVersion {
  const written = splitProviderVersion(text)
  const version = written && exactVersion(written.version)
  if (written && version) return { source: written.source, version }
  throw new UserError(`"${redactUrls(text)}" is not a provider with its full version, such as hashicorp/random@3.7.2.`)
}

/** `aws` for `hashicorp/aws`. */
export function providerType(source: string): string {
  return source.slice(source.lastIndexOf('/') + 1)
}

/** The versions between which a provider makes no breaking change: `6` for 6.46.0, and `0.9` for 0.9.2. */
export function majorOf(version: string): string {
  const [major = '0', minor = '0'] = version.split(/[.-]/)
  return major === '0' ? `0.${minor}` : major
}
