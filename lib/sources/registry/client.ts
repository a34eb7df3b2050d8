import * as z from 'zod'
import { UserError } from '@/lib/common/errors'
import { proxyingFetch } from '@/lib/common/proxy'
import { decodeText } from '@/lib/common/text'
import type { ModuleAccess } from '../modules/access'
import { MAX_ARCHIVE_BYTES } from './archive'
import { type HttpAnswer, httpGet, webUrl } from './http'
import { loginInNetrc } from './netrc'
import { tokenFor } from './tokens'

const API_LIMITS = { maxBytes: 32 * 1024 * 1024, timeoutMs: 30_000 }
const ARCHIVE_LIMITS = { maxBytes: MAX_ARCHIVE_BYTES, timeoutMs: 120_000 }

const discoverySchema = z.record(z.string(), z.unknown())
const providerVersionsSchema = z.object({
  versions: z.array(z.object({ version: z.string(), protocols: z.array(z.string()).nullish() })),
})
const versionsSchema = z.object({
  modules: z.array(z.object({ versions: z.array(z.object({ version: z.string() })) })).min(1),
})
const locationSchema = z.object({ location: z.string().min(1) })

export interface RegistryOptions {
  host: string
  /** The URL that serves the host, if the operator gave one. */
  override: string | undefined
  /** The operator named this registry, so it needs no entry among the allowed hosts. */
  isConfigured: boolean
  access: ModuleAccess
  env: NodeJS.ProcessEnv
}

/** Speaks https://developer.hashicorp.com/terraform/internals/module-registry-protocol to one host. */
export class RegistryClient {
  readonly home: URL
  private readonly fetch = proxyingFetch()
  private discovery: Promise<HttpAnswer> | undefined

  constructor(private readonly options: RegistryOptions) {
    this.home = webUrl((options.override ?? `https://${options.host}`).replace(/\/*$/, '/'))
  }

  checkAllowed(url: URL = this.home): void {
    const { override, isConfigured, access } = this.options
    if (url.origin !== this.home.origin || !(override || isConfigured)) access.checkHost(url.host)
  }

  async versions(module: string): Promise<string[]> {
    const answer = await this.ask(new URL(`${module}/versions`, await this.discover()), 'has no such module')
    return this.parse(answer, versionsSchema).modules[0]?.versions.map(({ version }) => version) ?? []
  }

  /** By https://developer.hashicorp.com/terraform/internals/provider-registry-protocol, for `NAMESPACE/NAME`. */
  async providerVersions(provider: string): Promise<z.output<typeof providerVersionsSchema>['versions']> {
    const url = new URL(`${provider}/versions`, await this.discover('providers.v1'))
    return this.parse(await this.ask(url, 'has no such provider'), providerVersionsSchema).versions
  }

  /** Where a version's files are, written as a module source. */
  async location(module: string, version: string): Promise<string> {
    const url = new URL(`${module}/${encodeURIComponent(version)}/download`, await this.discover())
    const answer = await this.ask(url, 'has no download for it')
    const location = answer.headers.get('x-terraform-get') || this.parse(answer, locationSchema).location
    return /^\.{0,2}\//.test(location) ? webUrl(location, answer.url).href : location
  }

  /** As with Terraform, this request has no token of the registry's, but the login that `.netrc` has for its first host. */
  async archive(url: URL, isMirror: boolean): Promise<Buffer> {
    const login = url.username ? null : loginInNetrc(url, this.options.env)
    const authorize = (next: URL): string | null => {
      if (!isMirror || next.origin !== url.origin) this.checkAllowed(next)
      return login && next.origin === url.origin ? `Basic ${Buffer.from(login).toString('base64')}` : null
    }
    const { status, url: last, body } = await httpGet(url, { ...ARCHIVE_LIMITS, fetch: this.fetch, authorize })
    if (status === 200) return body
    const remedy =
      status === 401 || status === 403 ? '. If it needs a login, give a right one for that host in .netrc' : ''
    throw new UserError(`${last.host} answered ${status} for the archive${remedy}`)
  }

  private async discover(service: 'modules.v1' | 'providers.v1' = 'modules.v1'): Promise<URL> {
    this.discovery ??= this.ask(new URL('.well-known/terraform.json', this.home), 'is not a module registry')
    const answer = await this.discovery
    const path = this.parse(answer, discoverySchema.transform((services) => services[service]).pipe(z.string()))
    return webUrl(path.replace(/\/?$/, '/'), answer.url)
  }

  private async ask(url: URL, whenMissing: string): Promise<HttpAnswer> {
    const { host, env } = this.options
    const token = tokenFor(host, env)
    const authorize = (next: URL): string | null => {
      this.checkAllowed(next)
      const own = next.origin === this.home.origin ? token : tokenOfOtherHost(next, env)
      return own && `Bearer ${own}`
    }
    const answer = await httpGet(url, { ...API_LIMITS, fetch: this.fetch, authorize })
    const { status } = answer
    if (status >= 200 && status < 300) return answer
    if (status === 404) throw new UserError(`${host} ${whenMissing}`)
    if (status !== 401 && status !== 403) throw new UserError(`${host} answered ${status}`)
    const variable = `TF_TOKEN_${answer.url.origin === this.home.origin ? host : answer.url.host}`
    const remedy = `Set ${variable.replaceAll('.', '_').replaceAll('-', '__')}, or run \`terraform login\`. tfleet does not run credential helpers`
    throw new UserError(`${host} ${token ? 'refused the token' : 'wants a token'} (${status}). ${remedy}`)
  }

  private parse<Shape>({ body }: HttpAnswer, schema: z.ZodType<Shape>): Shape {
    try {
      return schema.parse(JSON.parse(decodeText(body)))
    } catch {
      throw new UserError(`${this.options.host} gave an answer that is not in the module registry protocol`)
    }
  }
}

/** A host that the registry points to gets only a token that was given for it by name. */
function tokenOfOtherHost(url: URL, env: NodeJS.ProcessEnv): string | null {
  return url.protocol === 'https:' ? tokenFor(url.host, { ...env, TG_TF_REGISTRY_TOKEN: undefined }) : null
}
