import type { OutlineLink } from '@/lib/terraform/module/outline'
import { parseModuleSource } from '@/lib/terraform/module-source'
import type { ReadTarget, StateLocation } from '@/lib/terraform/state/location'
import type { UnreadableReason } from '@/lib/terraform/state/summary'
import { type Cause, causeOfReason } from './causes'
import { isCovered } from './link/join'
import type { SourceStatus, Stack } from './model'

const RESTORE = 'Restore an earlier version of the object, or exclude it in tfleet.yaml if it is not in use.'

export const UNREADABLE_STATE_REMEDIES: Record<UnreadableReason, string> = {
  empty: RESTORE,
  'cut-off': RESTORE,
  malformed: RESTORE,
  'unknown-format': 'Apply the stack once with Terraform 0.11 or later, which rewrites the state.',
  encrypted: 'tfleet holds no keys. Check by hand what the stack reads, and then waive this finding.',
  'too-large': 'Split the stack, or check it by hand and waive this finding.',
  archived: 'Restore the object to a storage class that can be read, or retire it in tfleet.yaml.',
  forbidden: 'Grant s3:GetObject on the object, and kms:Decrypt on its key.',
  failed: 'Scan again. If it keeps failing, check the network path to the bucket.',
}

export const REMEDIES = {
  noCode: 'Add the repo that owns it with `--repo`. If it is no longer in use, list it under `retired` in tfleet.yaml.',
  absentState: 'Apply the stack, or exclude the folder in tfleet.yaml if it is a template.',
  sharedState: 'Give each folder a key of its own, or exclude the one that is not in use.',
} as const

/** How many different remedies a finding with many causes names. */
export const MAX_REMEDIES = 3

const BACKEND_TEMPLATE = 'a `backend` template with the bucket and key in tfleet.yaml'

/** For the causes that have the same remedy whatever they leave unknown. */
function commonRemedy(cause: Cause): string | null {
  switch (cause.kind) {
    case 'missing-input': {
      const { setting, name } = cause.input
      if (setting === 'backend') return null
      const where = setting === 'env' ? '`env`' : '`vars`, or the file that sets it under `var_files`,'
      return `Give \`${name}\` under ${where} in tfleet.yaml, with \`variants\` if it differs by environment.`
    }
    case 'missing-file':
      return `Put ${cause.file ? `\`${cause.file}\`` : 'that file'} in place and scan the folder that has it, or correct the path. The file need not be committed.`
    case 'outside-scan':
      return 'Give `--repo` a folder that holds both the stack and that path, such as the root of the repo.'
    case 'broken-file':
      return 'Fix that file.'
    case 'unread-module':
      return 'Make that module readable. Its `unread-module` finding says how.'
    default:
      return null
  }
}

export function unresolvedBackendRemedy(reason: string): string {
  const cause = causeOfReason(reason)
  const init = '`tfleet init` drafts these lines.'
  if (cause.kind === 'missing-input' && cause.input.setting === 'backend')
    return `Name the file that \`init -backend-config\` takes under \`backend_files\`, or give ${BACKEND_TEMPLATE}. ${init}`
  const common = commonRemedy(cause)
  if (!common) return `Give ${BACKEND_TEMPLATE}. With \`--state\`, \`tfleet init\` works it out from the bucket.`
  return cause.kind === 'missing-input' ? `${common} ${init}` : `${common} Or give ${BACKEND_TEMPLATE}.`
}

export function unscannedStateRemedy({ bucket, key }: StateLocation, sources: readonly SourceStatus[]): string {
  const source = sources.find(({ coverage }) => coverage?.bucket === bucket && key.startsWith(coverage.prefix))
  if (!source) return `Add \`--state s3://${bucket}\`.`
  if (source.readAt === null) return `Make ${source.name} readable, and scan again.`
  return `Change \`include\` or \`exclude\` of ${source.name} in tfleet.yaml, which leave this key out.`
}

/** For a read that leads to no known stack. */
export function looseReadRemedy(target: ReadTarget, reader: Stack, sources: readonly SourceStatus[]): string {
  if (target.kind === 'foreign') {
    const byHand = 'check that state by hand and waive `unknown-producer`'
    return target.locator
      ? `Add the repo that owns it with \`--repo\`, or ${byHand}.`
      : `tfleet cannot tell which ${target.backend} state this is. Give the variables that locate it under \`vars\` in tfleet.yaml, or ${byHand}.`
  }
  if (target.kind === 's3')
    return isCovered(target, sources)
      ? 'The bucket has no state at that key. Correct the read, or delete it if the state is gone.'
      : unscannedStateRemedy(target, sources)
  const cause = causeOfReason(target.reason)
  const common = commonRemedy(cause)
  if (common) return common
  if (/^it names no /.test(target.reason)) return 'Complete the `config` of the `terraform_remote_state` block.'
  const fromState = reader.state?.summary
    ? 'Apply the reader, so that its state records where the read points.'
    : 'Scan the bucket with the reader’s own state, which records where the read points.'
  return `${fromState} If the value comes in through a variable, you can also give that variable under \`vars\` in tfleet.yaml.`
}

/** For a producer of which too little was read to know what its state holds. */
export function unseenProducerRemedy(
  { name, location, missingState }: Stack,
  sources: readonly SourceStatus[],
): string {
  if (location && missingState === 'not-scanned') return unscannedStateRemedy(location, sources)
  return `Close the gaps of \`${name}\`, or check its state by hand and waive this finding.`
}

export function unreadableCodeRemedy(message: string): string {
  const cause = causeOfReason(message)
  if (/pattern .* matches no file/.test(message)) return 'Correct the pattern in tfleet.yaml, or add the file.'
  if (cause.kind === 'not-evaluated')
    return 'No setting supplies this. Write the value out in the code, or check the stack by hand and waive `unreadable-code`.'
  if (cause.kind === 'limit') return 'Bring it under the limit, or check the stack by hand and waive `unreadable-code`.'
  return commonRemedy(cause) ?? 'Fix the file.'
}

/** @param isStale whether the module's repo was read from an old copy, which may just lack a new ref */
export function unreadModuleRemedy(link: OutlineLink, isStale: boolean): string {
  const { kind, refKind } = link
  const problem = link.problem ?? ''
  const byHand = 'check the module by hand and waive `unread-module`'
  const cause = causeOfReason(problem.replace(/^its source is not known: /, ''))
  if (kind === 'unknown') {
    if (problem.includes('does not parse')) return 'Correct the source.'
    return commonRemedy(cause) ?? `No setting supplies this. Write the source and version out, or ${byHand}.`
  }
  if (kind === 'other') return `Take the module from git or a registry, or ${byHand}.`
  if (problem.includes('calls itself')) return 'Terraform fails on it too. Remove the call that closes the circle.'
  if (cause.kind === 'limit') return `Bring it under the limit, or ${byHand}.`
  if (kind === 'local')
    return 'Correct the path. If it leads out of the scanned folder, give `--repo` one that holds both.'
  if (refKind === 'missing' && !isStale)
    return 'A fresh `init` fails on it too. Name a ref that exists, or restore this one.'
  if (refKind && refKind !== 'missing')
    return 'The ref was found. Correct the folder after `//`, or name a ref that has a module there.'
  return unreachableModuleRemedy(link, problem)
}

/** The host that `modules.allowed_hosts` must name for a module to be fetched, if that is why it was not. */
export function refusedHostIn(problem: string): string | null {
  return /(\S+) is not an allowed host/.exec(problem)?.[1] ?? null
}

function unreachableModuleRemedy({ kind, url, repo }: OutlineLink, problem: string): string {
  const refused = refusedHostIn(problem)
  const isOffline = problem.includes('offline')
  const online = 'Scan once without `--offline` and `modules.offline`, which leaves a copy in the cache'
  const allow = `Add \`${refused}\` to \`modules.allowed_hosts\` in tfleet.yaml`
  if (kind === 'registry') {
    // A mirror's prefix is compared with URLs, which a registry address is not.
    const [host = ''] = (repo ?? '').split('/')
    const token = `TF_TOKEN_${host.replaceAll('-', '__').replaceAll('.', '_')}`
    if (refused) return `${allow}.`
    if (isOffline) return `${online}.`
    return `Check the address and that ${host} can be reached. A private module needs a token in \`${token}\`, and \`modules.registries\` can name another server.`
  }
  // The whole URL, so that the prefix matches no other repo. For a shorthand, that is the URL that git is given.
  const source = parseModuleSource(url)
  const prefix = source.kind === 'git' && source.cloneUrl.endsWith('.git') ? source.cloneUrl : url
  const mirror = `clone it yourself and add \`--mirror ${prefix}=FOLDER\``
  if (problem.includes('it is a local path')) return `Add \`--mirror ${prefix}=FOLDER\`, with the folder of that repo.`
  if (problem.includes('the local clone of'))
    return 'Replace the clone with a full one, as `git clone --mirror` makes it.'
  if (problem.includes('it is empty')) return 'A fresh `init` fails on it too. Push the module, or correct the source.'
  if (refused) return `${allow}, or ${mirror}.`
  if (isOffline) return `${online}, or ${mirror}.`
  return `Check that your git credentials can fetch it, and any mirror that matches it, or ${mirror}.`
}
