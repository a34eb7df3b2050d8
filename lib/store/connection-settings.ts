import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { checkServerIdentity, type ConnectionOptions } from 'node:tls'
import { codeOf, messageOf, UserError } from '@/lib/common/errors'

export interface ConnectionSettings {
  connectionString: string
  ssl?: ConnectionOptions | false
}

const TLS_PARAMETERS = ['sslmode', 'sslrootcert', 'sslcert', 'sslkey'] as const
const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify']

/**
 * Reads a URL's TLS settings, and libpq's variables for them. The driver's own reading knows neither `sslrootcert=system`
 * nor those variables, and is to stop verifying under `sslmode=require` in its next major version.
 */
export function connectionSettings(url: string, env: NodeJS.ProcessEnv = process.env): ConnectionSettings {
  const [address = '', query = ''] = url.split(/\?(.*)/s)
  const params = new URLSearchParams(query)
  // These ask for the driver's own reading.
  if (params.has('ssl') || params.has('uselibpqcompat')) return { connectionString: url }
  const isSocket = params.get('host')?.startsWith('/')
  const [mode, rootCert, cert, key] = TLS_PARAMETERS.map(
    (name) => params.get(name) || (isSocket ? undefined : env[`PG${name.toUpperCase()}`]),
  )
  const isTlsParameter = (pair: string): boolean => TLS_PARAMETERS.some((name) => pair.startsWith(`${name}=`))
  const rest = query.split('&').filter((pair) => pair !== '' && !isTlsParameter(pair))
  const connectionString = rest.length > 0 ? `${address}?${rest.join('&')}` : address
  if (mode && !MODES.includes(mode))
    throw new UserError('The sslmode of DATABASE_URL is not one that Postgres knows. Use verify-full, or disable.')
  const wantsTls = mode ? mode !== 'disable' : TLS_PARAMETERS.some((name) => params.get(name))
  if (!wantsTls && !params.has('sslnegotiation')) return { connectionString, ssl: false }

  const usualRootCert = join(homedir(), '.postgresql', 'root.crt')
  const caFile = rootCert === 'system' ? undefined : rootCert || (existsSync(usualRootCert) ? usualRootCert : undefined)
  const host = params.get('host') ?? URL.parse(address)?.hostname.replace(/^\[|\]$/g, '')
  return {
    connectionString,
    ssl: {
      ...(caFile && { ca: readPem('sslrootcert', caFile) }),
      ...(cert && { cert: readPem('sslcert', cert) }),
      ...(key && { key: readPem('sslkey', key) }),
      rejectUnauthorized: mode !== 'no-verify',
      // Anyone can get a certificate from a public CA, so the name goes unchecked only with a CA of one's own.
      checkServerIdentity: (name, peer) =>
        mode === 'verify-ca' && caFile ? undefined : checkServerIdentity(host || name, peer),
    },
  }
}

function readPem(setting: string, path: string): string {
  const refuse = (cause: string): never => {
    throw new UserError(`Cannot use ${path}, which ${setting} names: ${cause}.`)
  }
  let text: string
  try {
    text = readFileSync(path, 'utf8')
  } catch (error) {
    return refuse(codeOf(error) === 'ENOENT' ? 'it does not exist' : (codeOf(error) ?? messageOf(error)))
  }
  return text.includes('-----BEGIN ') ? text : refuse('it is not in PEM form')
}
