import { locationUrl, type StateLocation } from '@/lib/terraform/state/location'
import type { Evidence, FileEvidence, Place, SourceStatus } from './model'

const BLOB_PATHS: [host: RegExp, path: string][] = [
  [/gitlab/, '-/blob'],
  [/bitbucket/, 'src'],
  [/codeberg|gitea|forgejo/, 'src/commit'],
]
const REGISTRY_ID = /^registry\.(terraform\.io|opentofu\.org)\//

export function inRepo(repo: string, { file, line }: Place): FileEvidence {
  return { kind: 'file', repo, module: null, file, line }
}

export function inBucket(location: StateLocation): Evidence {
  return { kind: 'state', url: locationUrl(location) }
}

export function describeEvidence(evidence: Evidence): string {
  if (evidence.kind === 'state') return evidence.url
  const { repo, module, file, line } = evidence
  return module ? `${repo}@${module.ref ?? 'HEAD'}/${file}:${line}` : `${file}:${line}`
}

function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/')
}

/** The URL under which a git host shows the files of one revision, in GitHub's layout unless the host says otherwise. */
export function browseUrlOf(webUrl: string, revision: string, folder = ''): string {
  const blob = BLOB_PATHS.find(([host]) => host.test(new URL(webUrl).hostname))?.[1] ?? 'blob'
  return [webUrl.replace(/\/+$/, ''), blob, encodePath(revision), encodePath(folder)].filter(Boolean).join('/')
}

/** A link to the line at the git host, where one is known. It is always http or https. */
export function evidenceUrl(evidence: Evidence, sources: readonly SourceStatus[]): string | null {
  if (evidence.kind === 'state') return null
  const { repo, module, file, line } = evidence
  const isHosted = /^[a-z\d.-]+\.[a-z]+\//.test(repo) && !REGISTRY_ID.test(repo)
  const base = module
    ? isHosted && browseUrlOf(`https://${encodePath(repo)}`, module.ref ?? 'HEAD')
    : sources.find(({ name, kind }) => kind === 'repo' && name === repo)?.browseUrl
  if (!base) return null
  return `${base}/${encodePath(file)}#${new URL(base).hostname.includes('bitbucket') ? 'lines-' : 'L'}${line}`
}
