import type { StackFacts } from '@/lib/analysis'
import { ancestry } from '@/lib/terraform/file-tree'
import { managerOf, type PinKind } from '@/lib/terraform/pins/pin'
import { formatRelease } from '@/lib/terraform/version'
import { type Change, type Need, OWN_PIN, type StackToPatch } from './change'
import { homeOf, type VisiblePin } from './checkout'
import { overridePin, rewritePin } from './pin-files'
import { refuse } from './unsafe-edit'

function refuseBrokenFiles({ code, checkout }: StackToPatch): void {
  const home = homeOf(code)
  if (checkout.tree.kind(home) !== 'directory') refuse(`The folder \`${home}\` is not in the repo.`)
  const [problem] = checkout.pinsIn(home).problems
  if (problem) refuse(`\`${problem.file}\` cannot be edited: ${problem.message}.`)
}

/** A pin file is edited where it is, if every stack that reads it is upgraded. Otherwise the stack gets its own. */
export function pinFileChange(subject: StackToPatch, visible: VisiblePin): Change {
  const { code, to, checkout } = subject
  const { pin, folder } = visible
  refuseBrokenFiles(subject)
  const home = homeOf(code)
  // A pin for the other tool would also be found by the stacks that ignore this one.
  const readers = pin.tool === to.tool ? checkout.stacksReading(visible) : checkout.stacksUnder(folder)
  if ([readers, checkout.stacksUsing(pin)].every((stacks) => checkout.staying(stacks, to).length === 0))
    return { splices: rewritePin(checkout, pin, to), claims: [OWN_PIN, claimOf(subject)] }
  if (folder !== home) return newPinFile(subject, pin)
  if (checkout.realPath(pin.file) !== pin.file)
    refuse(
      `\`${pin.file}\` is a link to \`${checkout.realPath(pin.file)}\`, which other stacks use. Replace the link with a file.`,
    )
  const linked = checkout.stacksUsing(pin).filter((other) => !checkout.stacksUnder(home).includes(other))
  return { splices: rewritePin(checkout, pin, to), ...reachOf(subject, pin.kind, linked) }
}

/** @param like a pin file of the version manager that is to read the new one */
export function newPinFile(subject: StackToPatch, like: VisiblePin['pin']): Change {
  refuseBrokenFiles(subject)
  const { code, to, checkout } = subject
  return { splices: [overridePin(checkout, homeOf(code), like, to)], ...reachOf(subject, like.kind, []) }
}

function claimOf({ code, to }: StackToPatch): string {
  return `pin ${homeOf(code)} ${formatRelease(to)}`
}

/** A pin in the stack's folder also reaches its other workspaces, and the stacks below that have none of their own. */
function reachOf(subject: StackToPatch, kind: PinKind, linked: StackFacts[]): Pick<Change, 'claims' | 'needs'> {
  const { code, to, checkout } = subject
  const home = homeOf(code)
  const [beside, below]: [StackFacts[], StackFacts[]] = [[], []]
  for (const other of checkout.stacksUnder(home)) {
    const otherHome = other.stack.code ? homeOf(other.stack.code) : home
    const between = ancestry(otherHome).slice(0, -ancestry(home).length)
    const hasNearer = between.some((folder) =>
      checkout.pinsIn(folder).pins.some((pin) => managerOf(pin.kind) === managerOf(kind)),
    )
    if (other.versions.pinned !== to && other.stack.code?.pin?.kind !== 'terraform-binary' && !hasNearer)
      (otherHome === home ? beside : below).push(other)
  }
  const needs: Need[] = [
    {
      stacks: beside,
      claim: claimOf(subject),
      explain: (names) => `A pin in \`${home}\` would also upgrade ${names}. Upgrade them together, or pin each in CI.`,
    },
    {
      stacks: [...below, ...linked],
      claim: OWN_PIN,
      explain: (names) => `A pin in \`${home}\` would also upgrade ${names}. Give each a pin of its own first.`,
    },
  ]
  return { claims: [claimOf(subject), OWN_PIN], needs }
}
