import { existsSync } from 'node:fs'
import { resolve } from 'node:path'
import { redactUrls } from '@/lib/common/text'
import { configFileOf } from './inputs'
import type { SourceOptions } from './options'

/** The options that give another tfleet process the same sources. */
export function sourceArguments(options: SourceOptions, spell = (value: string): string => value): string[] {
  const { sample, config, repo, state, mirror, providerSchema, evidence, offline } = options
  const each = (name: string, values: string[] = []): string[] => values.map((value) => `--${name}=${spell(value)}`)
  const files = [...each('provider-schema', providerSchema), ...each('evidence', evidence)]
  if (sample) return ['--sample', ...files]
  return [
    ...each('config', config ? [config] : []),
    ...each('repo', repo),
    ...each('state', state),
    ...each('mirror', mirror),
    ...files,
    ...(offline ? ['--offline'] : []),
  ]
}

/** The same for people to copy: they work in any folder, and hold no credentials. A tfleet.yaml alone needs none. */
export function shownSourceArguments(options: SourceOptions): string[] {
  if (sourceArguments(options).length === 0) return []
  const config = configFileOf(options) ?? undefined
  return sourceArguments({ ...options, config }, (value) => redactUrls(withAbsolutePath(value)))
}

/** A path is the whole value, or what follows its first `=`. */
function withAbsolutePath(value: string): string {
  const start = existsSync(value) ? 0 : value.indexOf('=') + 1
  const path = value.slice(start)
  // A mirror's replacement is a prefix, so its last slash matters.
  return existsSync(path) ? value.slice(0, start) + resolve(path) + (path.endsWith('/') ? '/' : '') : value
}
