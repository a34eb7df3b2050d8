import { posix } from 'node:path'
import { attributeOf, blocksOf } from '@/lib/hcl/ast'
import { memberOf, textOf, Unknown, type Value } from '@/lib/hcl/values'
import { type ModuleSource, parseModuleSource } from '@/lib/terraform/module-source'
import type { ConfigFile } from './config-file'
import type { Place } from './context'

export type UnitSource = Place & { value: ModuleSource | Unknown }

/** The `terraform.source` of the highest layer that has one. */
export function sourceOf(unit: ConfigFile): UnitSource | null {
  for (const { file } of unit.layers.toReversed()) {
    const settings = file.own('terraform')
    const written = memberOf(settings?.value, 'source')
    if (!settings || written === undefined || written === null) continue
    const line = attributeOf(blocksOf(file.body, 'terraform')[0]?.body, 'source')?.line ?? settings.line
    const version = textOf(memberOf(settings.value, 'version'))
    return { file: file.path, line, value: parseUnitSource(unit, written, version) }
  }
  return null
}

/** Terragrunt takes any path as a folder, and reaches registries only through `tfr://`. */
export function parseUnitSource(
  { context: { mount }, directory }: ConfigFile,
  value: Value | undefined,
  version: string | null = null,
): ModuleSource | Unknown {
  const written = value instanceof Unknown ? withoutUnknownLogin(value) : value
  if (typeof written !== 'string')
    return written instanceof Unknown ? written : new Unknown('its source is not a string')
  const source = parseModuleSource(written, version)
  const isPath = source.kind === 'local' || (source.kind !== 'git' && !written.includes(':'))
  if (!isPath) return source
  const { subdir, ref } = source
  const inside = source.url.startsWith('/') ? mount.locate(directory, source.url) : null
  return {
    kind: 'local',
    subdir,
    ref,
    url: inside === null ? source.url : posix.relative(`/${directory}`, `/${inside}`) || '.',
  }
}

/** A token from the environment, as in `https://${get_env("TOKEN")}@host/…`, does not change which module is meant. */
function withoutUnknownLogin(source: Unknown): string | Unknown {
  const text = source.knownParts.join('\0').replace(/(?<=^(git::)?https?:\/\/)[^/@]*@/, '')
  return text.includes('\0') ? source : text
}
