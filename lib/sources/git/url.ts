import { fileURLToPath } from 'node:url'
import { UserError } from '@/lib/common/errors'
import { redactUrls } from '@/lib/common/text'

export interface GitRemote {
  /** What git is given. It may hold credentials. */
  url: string
  /** Null for a file:// URL. */
  host: string | null
}

// Git, curl and ssh each split a URL in their own way. These forms leave them no room to differ on the host.
const HOST = String.raw`(?<host>[a-z\d][\w.-]*|\[[\da-f:]+\])`
const USER = String.raw`(?:\w[\w.+-]*@)?`
const FORMS = [
  String.raw`^https?://(?:[^\s/\\?#@]*@)?${HOST}(?::\d+)?(?<path>/.*)?$`,
  String.raw`^(?:ssh|git)://${USER}${HOST}(?::\d+)?(?<path>/.*)$`,
  String.raw`^${USER}${HOST}:(?!//)(?<path>[^:-].*)$`,
].map((form) => new RegExp(form, 'i'))
const SSH_WITH_SCP_PATH = /^ssh:\/\/(?=[^/:]+:(?!\d+\/)[^@]*$)/

/** Null for what git could take for an option, a transport helper or a local path. */
export function parseRemote(written: string): GitRemote | null {
  const url = written.replace(SSH_WITH_SCP_PATH, '')
  const { host, path = '' } = FORMS.map((form) => form.exec(url)?.groups).find(Boolean) ?? {}
  if (!host || host.length < 2 || /[\p{Cc}\\?#[\]]/u.test(unescaped(path)) || climbs(path)) return null
  return { url, host: host.toLowerCase() }
}

/** For a URL that the operator gave, which may also be a file:// URL. */
export function requireRemote(url: string): GitRemote {
  const remote = url.startsWith('file://') && localPathOf(url) ? { url, host: null } : parseRemote(url)
  if (!remote) throw new UserError('it is not an https, http, ssh or git URL that is safe to give to git')
  return remote
}

/** The folder that an absolute path or a file:// URL names. */
export function localPathOf(url: string): string | null {
  if (/^(\/|[A-Za-z]:[\\/])/.test(url)) return url
  try {
    return fileURLToPath(url)
  } catch {
    return null
  }
}

export function climbs(path: string): boolean {
  return unescaped(path).split(/[/\\]/).includes('..')
}

function unescaped(text: string): string {
  return text.replace(/%([0-7][\da-f])/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
}

/** Without credentials or a query. In a malformed URL, a password could reach as far as the last `@`. */
export function shownUrl(url: string): string {
  if (localPathOf(url)) return url
  return parseRemote(url) ? redactUrls(url) : url.replace(/(?<=^|:\/\/)(?![a-z+]+:\/\/).*@/is, '').replace(/\?.*/s, '')
}

/** A server can echo the credentials that it was given. */
export function withoutCredentialsOf(url: string, message: string): string {
  const [, user = '', password = ''] = /^https?:\/\/([^/@:]*):?([^/@]*)@/i.exec(url) ?? []
  const secret = password || user
  return secret ? message.replaceAll(secret, '***').replaceAll(unescaped(secret), '***') : message
}
