import { describeEvidence } from '@/lib/fleet/evidence'
import type { FileEvidence } from '@/lib/fleet/model'
import type { Step } from './plan'

/** Why the stacks of a step's group go together, and what that asks of the team. */
export function describeStepGroup({ sharedLine }: Pick<Step, 'sharedLine'>): string {
  return sharedLine
    ? `One line, \`${describeEvidence(sharedLine)}\`, chooses the version for all of them, so they are upgraded together or not at all.`
    : 'They read each other. Switch all their binaries before any of them applies.'
}

/** For a stack that could be upgraded, but for another of its group. `cause` is a clause. */
export function heldBySharedLine(line: FileEvidence, other: string, cause: string): string {
  return `it shares \`${describeEvidence(line)}\` with \`${other}\`, which cannot be upgraded: ${cause}`
}

/** A clause as the sentence that a plan gives for a stack that it leaves out. */
export function asReason(cause: string): string {
  return `${cause.charAt(0).toUpperCase()}${cause.slice(1).replace(/\.$/, '')}.`
}
