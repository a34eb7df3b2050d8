import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { domainToASCII } from 'node:url'
import * as z from 'zod'
import { UserError } from '@/lib/common/errors'
import { decodeText } from '@/lib/common/text'
import { PUBLIC_HOSTS } from '../modules/access'

const credentialsSchema = z.object({
  credentials: z.record(z.string(), z.object({ token: z.string().optional() })).default({}),
})

/** Looks where Terraform does, in its order, and then where Terragrunt does. */
export function tokenFor(host: string, env: NodeJS.ProcessEnv): string | null {
  // Terragrunt's variable names no host, so it goes only to registries that the operator has allowed.
  const anyRegistry = PUBLIC_HOSTS.includes(host.replace(/:\d+$/, '')) ? undefined : env.TG_TF_REGISTRY_TOKEN
  const token = (fromVariables(host, env) || fromCredentialsFile(host, env) || anyRegistry)?.trim()
  // The error for a malformed header would quote it.
  if (token && !/^[ -~]+$/.test(token)) throw new UserError(`the token for ${host} holds characters that no token has`)
  return token || null
}

/** In a variable's name, `_` stands for a dot and `__` for a hyphen. */
function fromVariables(host: string, env: NodeJS.ProcessEnv): string | undefined {
  const hostIn = (name: string): string =>
    name.slice('TF_TOKEN_'.length).replaceAll('__', '-').replaceAll('_', '.').toLowerCase()
  const spellings = [host, domainToASCII(host) || host]
  return Object.entries(env).find(([name]) => name.startsWith('TF_TOKEN_') && spellings.includes(hostIn(name)))?.[1]
}

/** The file that `terraform login` writes. */
function fromCredentialsFile(host: string, env: NodeJS.ProcessEnv): string | undefined {
  const [home, folder] = process.platform === 'win32' ? [env.APPDATA, 'terraform.d'] : [env.HOME, '.terraform.d']
  const path = home && join(home, folder, 'credentials.tfrc.json')
  if (!path || !existsSync(path)) return undefined
  try {
    const { credentials } = credentialsSchema.parse(JSON.parse(decodeText(readFileSync(path))))
    return Object.entries(credentials).find(([name]) => name.toLowerCase() === host)?.[1].token
  } catch {
    throw new UserError('credentials.tfrc.json is unreadable, or is not in the form that `terraform login` writes')
  }
}
