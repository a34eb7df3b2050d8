import { listOf } from '@/lib/common/text'
import type { RepoCode } from '@/lib/fleet/code/select-stacks'
import { mayHoldState } from '@/lib/fleet/link/state-objects'
import type { SourceStatus, StateObject } from '@/lib/fleet/model'
import { ROOT } from '@/lib/terraform/file-tree'

/** Null if some object is, or may be, a state. */
export function whyNoState(status: SourceStatus, objects: readonly StateObject[]): string | null {
  return objects.some(mayHoldState) ? null : describeNoState(status)
}

export function describeNoState({ name, coverage }: SourceStatus): string {
  const hasGlobs = coverage && coverage.include.length + coverage.exclude.length > 0
  const settings = hasGlobs
    ? 'the bucket or folder, the prefix, `include` and `exclude`'
    : 'the bucket or folder, and the prefix'
  return `No stack was found in ${name}: it holds no state. Check ${settings}.`
}

/** Null unless states were asked for, and every request was denied or failed. */
export function whyNoDownload(name: string, objects: readonly StateObject[]): string | null {
  // These two are known from the size or the storage class, and say nothing about access to the bucket.
  const attempted = objects.filter(
    (object) => mayHoldState(object) && object.fault?.reason !== 'too-large' && object.fault?.reason !== 'archived',
  )
  const denied = attempted.filter(({ fault }) => fault?.reason === 'forbidden')
  const failed = attempted.filter(({ fault }) => fault?.reason === 'failed')
  const example = denied[0] ?? failed[0]
  if (!example || denied.length + failed.length < attempted.length) return null
  const outcome = failed.length === 0 ? 'was denied' : 'failed'
  return `Every download of a state from ${name} ${outcome}. ${example.fault?.detail}`
}

/** Null if the repo has a stack. */
export function whyNoStack(code: RepoCode): string | null {
  return code.stacks.length > 0 ? null : `No stack was found in ${code.repo}. ${hintFor(code)}.`
}

function hintFor({ problems: [problem], otherFolders = [] }: RepoCode): string {
  if (problem) return `${problem.file}:${problem.line} could not be read: ${problem.message.replace(/\.$/, '')}`
  if (otherFolders.length === 0) return 'Check its path or URL, `ref` and `exclude`'
  const folders = otherFolders.map((folder) => (folder === ROOT ? 'its top folder' : `\`${folder}\``))
  return `The code in ${listOf(folders, 3)} has no backend block. If a script or CI adds one, give \`backend\` in tfleet.yaml`
}

/** A source that gave nothing has failed, and does not count as read: its listing proves no state absent. */
export function failedIf(cause: string | null, status: SourceStatus): SourceStatus {
  return cause ? { ...status, readAt: null, error: cause } : status
}
