import { domainToASCII } from 'node:url'
import { UserError } from '@/lib/common/errors'
import { PUBLIC_HOSTS } from '../modules/access'
import { tokenInCliConfig } from './cli-config'

/** Looks where Terraform does, in its order, and then where Terragrunt does. */
export function tokenFor(host: string, env: NodeJS.ProcessEnv): string | null {
  // Terragrunt's variable names no host, so it goes only to registries that the operator has allowed.
  const anyRegistry = PUBLIC_HOSTS.includes(host.replace(/:\d+$/, '')) ? undefined : env.TG_TF_REGISTRY_TOKEN
  const token = (fromVariables(host, env) || tokenInCliConfig(host, env) || anyRegistry)?.trim()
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
