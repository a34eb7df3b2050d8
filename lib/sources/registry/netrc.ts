import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf, UserError } from '@/lib/common/errors'
import { decodeText, savingFault } from '@/lib/common/text'
import { causeOf } from '../system-errors'

interface Entry {
  /** Null for `default`. */
  machine: string | null
  login: string
  password: string
}

const MACRO = /^[ \t]*macdef\b.*(\n.*\S.*)*/gm
const WORD = /"((?:[^"\\\n]|\\.)*)"(?=\s|$)|(\S+)/g

/** `USER:PASSWORD` for a URL, from the file that Terraform reads when it downloads an archive. */
export function loginInNetrc(url: URL, env: NodeJS.ProcessEnv): string | null {
  const entries = parse(readNetrc(env))
  const entry = [url.host, url.hostname, null]
    .map((name) => entries.find(({ machine }) => machine === name))
    .find(Boolean)
  return entry ? `${entry.login}:${entry.password}` : null
}

/** As with Terraform, a file that is absent or closed to this user is passed over. */
function readNetrc({ NETRC, HOME, USERPROFILE }: NodeJS.ProcessEnv): string {
  const [home, name] = process.platform === 'win32' ? [USERPROFILE, '_netrc'] : [HOME, '.netrc']
  const path = NETRC || (home && join(home, name))
  let text: string
  try {
    text = path ? decodeText(readFileSync(path)) : ''
  } catch (error) {
    if (/^(ENOENT|ENOTDIR|EISDIR|EACCES)$/.test(codeOf(error) ?? '')) return ''
    throw new UserError(`${name} cannot be read: ${causeOf(error)}`)
  }
  const fault = savingFault(text)
  if (fault) throw new UserError(`${name} cannot be read: ${fault}`)
  return text
}

function parse(text: string): Entry[] {
  const entries: Entry[] = []
  let key: string | null = null
  for (const line of text.replaceAll('\r\n', '\n').replace(MACRO, '').split('\n')) {
    for (const [, quoted, plain] of line.matchAll(WORD)) {
      const word = plain ?? quoted?.replace(/\\(.)/g, '$1') ?? ''
      // A password may begin with `#`.
      if (key === null && plain?.startsWith('#')) break
      const last = entries.at(-1)
      if (key === 'machine' || (key === null && word === 'default'))
        entries.push({ machine: key && word.toLowerCase(), login: '', password: '' })
      else if (last && (key === 'login' || key === 'password')) last[key] = word
      // After a mistyped `machine`, the login that follows must not go to the host above it.
      else if (key !== null && key !== 'account') entries.push({ machine: '', login: '', password: '' })
      key = key === null && word !== 'default' ? word : null
    }
  }
  return entries
}
