import { isKnownRelease, isKnownSeries, latestPatches, newestKnown } from '@/lib/terraform/compatibility/releases'
import { formatRelease, type Release, seriesOf, toolName } from '@/lib/terraform/version'
import type { BinaryRule } from '../upgrade'

export function newerTargetMessage(target: Release): string {
  const last = latestPatches(target.tool).find(({ version }) => seriesOf(version) === seriesOf(target.version))
  const outcome = last
    ? `It is judged like ${last.version}.`
    : 'No stack is ready for it until the real binary has accepted its code.'
  return `${formatRelease(target)} is not in tfleet’s compatibility tables, which end at ${toolName(target.tool)} ${(last ?? newestKnown(target.tool)).version}${last ? ' for this series' : ''}. ${outcome}`
}

export const newerTarget: BinaryRule = {
  id: 'newer-target',
  title: 'The target is a later patch than tfleet’s compatibility tables know',
  check: ({ to, hasReachedTarget }) =>
    hasReachedTarget || isKnownRelease(to) || !isKnownSeries(to)
      ? []
      : [
          {
            severity: 'note',
            message: newerTargetMessage(to),
            remedy: 'Read its changelog for what has changed since.',
          },
        ],
}
