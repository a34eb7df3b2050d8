import { devNull } from 'node:os'
import { vi } from 'vitest'
import { required } from '@/lib/common/collections'
import { type Config, resolveConfig } from '@/lib/config/config'
import { configFileSchema } from '@/lib/config/schema'

export function configOf(file: object): Config {
  return resolveConfig(configFileSchema.parse(file), '/', {}, '/')
}

export const stateSource = (entry: object) => required(configOf({ states: [entry] }).states[0])
export const repoSource = (entry: object) => required(configOf({ repos: [entry] }).repos[0])

/** Hides the developer's own git and AWS settings. Undo it with `vi.unstubAllEnvs`. */
export function useEnvironment(env: Record<string, string | undefined> = {}): void {
  for (const name of Object.keys(process.env)) if (/^(AWS|GIT)_/.test(name)) vi.stubEnv(name, undefined)
  const base = {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
    AWS_CONFIG_FILE: devNull,
    AWS_SHARED_CREDENTIALS_FILE: devNull,
    GIT_CONFIG_GLOBAL: devNull,
    GIT_CONFIG_NOSYSTEM: '1',
    no_proxy: '*',
  }
  for (const [name, value] of Object.entries({ ...base, ...env })) vi.stubEnv(name, value)
}
