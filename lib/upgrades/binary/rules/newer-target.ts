import { isKnownRelease, newestKnown } from '@/lib/terraform/compatibility/releases'
import { formatRelease, type Release, toolName } from '@/lib/terraform/version'
import type { BinaryRule } from '../upgrade'

export function newerTargetMessage(target: Release): string {
  return `${formatRelease(target)} is not in tfleet’s compatibility tables, which end at ${toolName(target.tool)} ${newestKnown(target.tool).version}. It is judged like the last release before it.`
}

export const newerTarget: BinaryRule = {
  id: 'newer-target',
  title: 'The target is newer than tfleet’s compatibility tables',
  check: ({ to, hasReachedTarget }) =>
    hasReachedTarget || isKnownRelease(to)
      ? []
      : [
          {
            severity: 'note',
            message: newerTargetMessage(to),
            remedy: 'Read its upgrade guide for what has changed since.',
          },
        ],
}
