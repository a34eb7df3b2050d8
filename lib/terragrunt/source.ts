import { posix } from 'node:path'
import { attributeOf, blocksOf } from '@/lib/hcl/ast'
import { memberOf, textOf, Unknown, type Value } from '@/lib/hcl/values'
import {
  type GitSource,
  identifyGitRepo,
  type ModuleSource,
  parseModuleSource,
  type SourceParts,
} from '@/lib/terraform/module-source'
import { hasDebris, OBJECT_STORE_ADDRESS } from '@/lib/terraform/source-location'
import type { ConfigFile } from './config-file'
import { type Place, reportFaults } from './context'

export type UnitSource = Place & { value: ModuleSource | Unknown }

/** The `terraform.source` of the highest layer that has one. */
export function sourceOf(unit: ConfigFile): UnitSource | null {
  for (const { file } of unit.layers.toReversed()) {
    const settings = file.own('terraform')
    const written = memberOf(settings?.value, 'source')
    if (!settings || written === undefined || written === null) continue
    const line = attributeOf(blocksOf(file.body, 'terraform')[0]?.body, 'source')?.line ?? settings.line
    reportFaults(unit.context, { file: file.path, line }, memberOf(settings.value, 'version'))
    const version = textOf(memberOf(settings.value, 'version'))
    return { file: file.path, line, value: parseUnitSource(unit, written, version) }
  }
  return null
}

/** Terragrunt takes any path as a folder, and reaches registries only through `tfr://`. */
export function parseUnitSource(
  unit: ConfigFile,
  value: Value | undefined,
  version: string | null = null,
): ModuleSource | Unknown {
  const written = value instanceof Unknown ? withoutUnknownLogin(value) : value
  if (typeof written !== 'string')
    return written instanceof Unknown ? written : new Unknown('its source is not a string')
  const source = parseModuleSource(written, version)
  if (source.kind === 'git') return source.host === null ? asOwnRepo(unit, source) : source
  return isPath(unit, written, source) ? asFolder(unit, source) : source
}

function isPath({ context: { mount }, directory }: ConfigFile, written: string, source: ModuleSource): boolean {
  if (source.kind === 'local') return true
  if (written.includes(':') || OBJECT_STORE_ADDRESS.test(written)) return false
  // What may be a URL that lacks its protocol may hold a credential. It is a path only if the folder is there.
  if (!/[@?#&;=]|^[^/]+\.[^/]+\//.test(written)) return true
  const path = hasDebris(source.ref) ? null : mount.locate(directory, posix.join(source.url, source.subdir ?? ''))
  return path !== null && mount.tree.kind(path) === 'directory'
}

function asFolder({ context: { mount }, directory }: ConfigFile, { url, subdir, ref }: SourceParts): ModuleSource {
  const inside = url.startsWith('/') ? mount.locate(directory, url) : null
  return {
    kind: 'local',
    subdir,
    ref,
    url: inside === null ? url : posix.relative(`/${directory}`, `/${inside}`) || '.',
  }
}

/** `git::../..//modules/app?ref=v1` clones the live repo itself, to deploy a module as it was at another commit. */
function asOwnRepo(unit: ConfigFile, source: GitSource): ModuleSource {
  const { mount, repoRoot, remoteUrl } = unit.context
  const path = posix.resolve(mount.absolute(unit.directory), source.url.replace(/^file:\/\//, ''))
  if (path.replace(/\/\.git$/, '') !== repoRoot) return source
  if (source.ref === null) return asFolder(unit, { ...source, url: repoRoot })
  const url = posix.relative(mount.absolute(unit.directory), repoRoot) || '.'
  return remoteUrl === null ? source : { ...source, url, cloneUrl: remoteUrl, ...identifyGitRepo(remoteUrl) }
}

/** A token from the environment, as in `https://${get_env("TOKEN")}@host/…`, does not change which module is meant. */
function withoutUnknownLogin(source: Unknown): string | Unknown {
  const text = source.knownParts.join('\0').replace(/(?<=^(git::)?https?:\/\/)[^/@]*@/, '')
  return text.includes('\0') ? source : text
}
