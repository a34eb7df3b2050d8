import type { OutlineLink } from '@/lib/terraform/module/outline'
import type { UnreadableReason } from '@/lib/terraform/state/summary'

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
  unreadableCode: 'Mend the file, or supply what it needs under `env` or `vars` in tfleet.yaml.',
  unresolvedBackend: 'Supply the missing value in tfleet.yaml: `env`, `backend_files`, or a `backend` template.',
  unresolvedRead:
    'Supply the missing value in tfleet.yaml (`vars`, `var_files` or `env`), or scan the bucket with this reader’s state.',
  noCode: 'Add the repo that owns it with `--repo`. If it is no longer in use, list it under `retired` in tfleet.yaml.',
  absentState: 'Apply the stack, or exclude the folder in tfleet.yaml if it is a template.',
  sharedState: 'Give each folder a key of its own, or exclude the one that is not in use.',
} as const

/** @param isStale whether the module's repo was read from an old copy, which may just lack a new ref */
export function unreadModuleRemedy({ kind, refKind }: OutlineLink, isStale: boolean): string {
  if (kind === 'unknown') return 'Write the source out, or supply what it needs under `env` or `vars` in tfleet.yaml.'
  if (kind === 'local')
    return 'Correct the path. If it leads out of the scanned folder, give `--repo` one that holds both.'
  if (kind === 'other') return 'Check the module by hand and waive `unread-module`, or take it from git or a registry.'
  if (refKind === 'missing' && !isStale)
    return 'A fresh `init` fails on it too. Name a ref that exists, or restore this one.'
  if (refKind && refKind !== 'missing')
    return 'The ref was found. Correct the folder after `//`, or name a ref that has a module there.'
  return 'Make the module reachable: check your git credentials, allow its host, or add a `--mirror`.'
}
