import { homedir } from 'node:os'
import { basename, join, resolve } from 'node:path'
import { groupBy, uniqueBy } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { redactUrls } from '@/lib/common/text'
import { identifyGitRepo } from '@/lib/terraform/module-source'
import { parseExactProvider, type ProviderVersion } from '@/lib/terraform/provider/address'
import type { Policy } from './policy'
import { type ConfigFile, configFileSchema, type RepoEntry, type ServerSettings, type StateEntry } from './schema'

export type RepoSource = RepoEntry & { name: string; kind: 'folder' | 'git' }

/** `directory` is set for a local copy. */
export type StateSource = StateEntry & { name: string; bucket: string; prefix: string; directory: string | null }

export type ModuleSettings = Omit<ConfigFile['modules'], 'mirrors'> & {
  mirrors: { prefix: string; replacement: string }[]
}

/** A file with the output of `terraform providers schema -json`. */
export type SchemaFile = ProviderVersion & { path: string }

export interface Config {
  repos: RepoSource[]
  states: StateSource[]
  modules: ModuleSettings
  providerSchemas: SchemaFile[]
  /** Files that `tfleet verify` wrote. */
  evidence: string[]
  policy: Policy
  scanInterval: number
  server: ServerSettings
}

export interface SourceFlags {
  repo?: string[]
  state?: string[]
  mirror?: string[]
  offline?: boolean
  providerSchema?: string[]
  evidence?: string[]
}

const BUCKET = '[A-Za-z\\d][\\w.-]*'
const S3_SOURCE = new RegExp(`^s3://(${BUCKET})(?:/(.*))?$`, 's')
const LOCAL_SOURCE = new RegExp(`^(${BUCKET})=(.+)$`, 's')

export function isGitUrl(source: string): boolean {
  return /^[a-z][a-z\d+]*:\/\/|^[\w.-]+@[\w.-]+:/i.test(source)
}

export function isDashboardUrl(source: string): boolean {
  return /^https?:/i.test(source)
}

/** Paths in the file are relative to its folder, and paths in flags to the working folder. */
export function resolveConfig(
  file: ConfigFile,
  fileDirectory: string,
  flags: SourceFlags,
  workingDirectory: string,
): Config {
  const {
    repos,
    states,
    modules,
    provider_schemas: schemaFiles,
    evidence,
    scan_interval: scanInterval,
    server,
    ...policy
  } = file
  if ([...(flags.repo ?? []), ...(flags.state ?? [])].includes(''))
    throw new UserError('--repo and --state cannot be empty.')
  const flagged = configFileSchema.parse({ repos: flags.repo, states: flags.state })
  const inFile = <Entry, Result>(entries: Entry[], convert: (entry: Entry, base: string) => Result): Result[] =>
    entries.map((entry) => convert(entry, fileDirectory))
  const allRepos = nameRepos([
    ...inFile(repos, toRepoSource),
    ...flagged.repos.map((entry) => toRepoSource(entry, workingDirectory)),
  ])
  const allStates = uniqueBy(
    [...inFile(states, toStateSource), ...flagged.states.map((entry) => toStateSource(entry, workingDirectory))],
    ({ name, bucket, prefix, directory }) => JSON.stringify([name, bucket, prefix, directory]),
  )
  for (const [name, namesakes] of groupBy([...allRepos, ...allStates], (source) => source.name)) {
    if (namesakes.length > 1)
      throw new UserError(`Two sources are called "${name}". Give one a name of its own in tfleet.yaml.`)
  }
  const mirrors = [
    ...(flags.mirror ?? []).map((mirror) => toMirror(splitMirror(mirror), workingDirectory)),
    ...inFile(Object.entries(modules.mirrors), toMirror),
  ]
  return {
    repos: allRepos,
    states: allStates,
    modules: {
      ...modules,
      repos: modules.repos.map((source) => (/^(\.\.?|~)\//.test(source) ? localPath(fileDirectory, source) : source)),
      mirrors: mirrors.sort((a, b) => b.prefix.length - a.prefix.length),
      offline: modules.offline || Boolean(flags.offline),
    },
    providerSchemas: uniqueBy(
      [
        ...(flags.providerSchema ?? []).map((flag) => toSchemaFile(splitSchemaFlag(flag), workingDirectory)).reverse(),
        ...inFile(Object.entries(schemaFiles), toSchemaFile),
      ],
      ({ source, version }) => `${source}@${version}`,
    ),
    evidence: [
      ...evidence.map((path) => localPath(fileDirectory, path)),
      ...(flags.evidence ?? []).map((path) => localPath(workingDirectory, path)),
    ],
    policy: { ...policy, one_binary_repos: allRepos.filter((repo) => repo.one_binary).map(({ name }) => name) },
    scanInterval,
    server,
  }
}

export function hasSources({ repos, states, modules }: Config): boolean {
  return repos.length + states.length + modules.repos.length > 0
}

/** No shell expands the `~` in tfleet.yaml, and not all do in `BUCKET=~/copy`. */
function localPath(base: string, path: string): string {
  return resolve(base, /^~(\/|$)/.test(path) ? join(homedir(), path.slice(1)) : path)
}

type UnnamedRepo = RepoEntry & Pick<RepoSource, 'kind'>

function toRepoSource(entry: RepoEntry, base: string): UnnamedRepo {
  const source = entry.source.replace(/^git::/, '')
  return isGitUrl(source)
    ? { ...entry, source, kind: 'git' }
    : { ...entry, source: localPath(base, source), kind: 'folder' }
}

/** A repo is called by its last folder, or by more of its path where that would clash. */
function nameRepos(entries: UnnamedRepo[]): RepoSource[] {
  const repos = uniqueBy(entries, ({ source, ref, name }) => `${source} ${ref} ${name}`)
  const pathOf = ({ source, kind }: UnnamedRepo): string => (kind === 'git' ? identifyGitRepo(source).repo : source)
  const byLastFolder = groupBy(repos, (repo) => basename(pathOf(repo)))
  return repos.map((repo) => {
    const folders = byLastFolder.get(basename(pathOf(repo)))?.length === 1 ? 1 : 2
    return { ...repo, name: repo.name ?? pathOf(repo).split('/').slice(-folders).join('/') }
  })
}

function toStateSource(entry: StateEntry, base: string): StateSource {
  if (isDashboardUrl(entry.source))
    throw new UserError(
      'Only `tfleet check` takes states from a dashboard, and only as `--state URL` on its command line.',
    )
  const [, s3Bucket, prefix = ''] = S3_SOURCE.exec(entry.source) ?? []
  const [, localBucket, directory] = LOCAL_SOURCE.exec(entry.source) ?? []
  const bucket = s3Bucket ?? localBucket
  if (!bucket)
    throw new UserError(
      `"${redactUrls(entry.source)}" is not a state source. Write s3://BUCKET[/PREFIX], or BUCKET=DIR for a local copy.`,
    )
  const name = entry.name ?? `s3://${bucket}${prefix && `/${prefix}`}`
  return { ...entry, name, bucket, prefix, directory: directory ? localPath(base, directory) : null }
}

function splitMirror(mirror: string): [string, string] {
  const [, prefix, replacement] = /^([^=]+)=(.+)$/s.exec(mirror) ?? []
  if (!prefix || !replacement)
    throw new UserError(`--mirror "${redactUrls(mirror)}" is not in the form PREFIX=REPLACEMENT.`)
  return [prefix, replacement]
}

function toMirror([prefix, replacement]: [string, string], base: string): ModuleSettings['mirrors'][number] {
  const local = localPath(base, replacement) + (replacement.endsWith('/') ? '/' : '')
  return { prefix: prefix.replace(/^git::/, ''), replacement: isGitUrl(replacement) ? replacement : local }
}

function splitSchemaFlag(flag: string): [string, string] {
  const [, provider, file] = /^([^=]+)=(.+)$/s.exec(flag) ?? []
  if (provider && file) return [provider, file]
  throw new UserError(`--provider-schema "${redactUrls(flag)}" is not in the form SOURCE@VERSION=FILE.`)
}

function toSchemaFile([provider, file]: [string, string], base: string): SchemaFile {
  return { ...parseExactProvider(provider), path: localPath(base, file) }
}
