import type { StackFacts } from '@/lib/analysis/stack-facts'
import { groupBy, required } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { inRepo } from '@/lib/fleet/evidence'
import { locatorOf } from '@/lib/fleet/link/edges'
import { formatKey, joinAddress } from '@/lib/terraform/address'
import { parentPath } from '@/lib/terraform/file-tree'
import { locationUrl } from '@/lib/terraform/state/location'
import type { Acceptances } from './acceptance'
import { gapsOfState, gapsToday, isStateUnread } from './gap'
import { combined, type Judgement } from './judgement'
import { placeOf } from './places'
import type { GateScope } from './scope'

/** States that hold objects, and that the base revision had code for and the working tree has not. */
export function judgeOrphans(scope: GateScope, acceptances: Acceptances): Judgement {
  const claimed = new Set(scope.view.fleet.stacks.flatMap(({ code }) => (code && locatorOf(code.backend)) ?? []))
  return combined(
    scope.stacksBefore.map((earlier) => {
      const state = locatorOf(required(earlier.stack.code).backend)
      return state !== null && claimed.has(state) ? {} : judgeState(scope, earlier, acceptances)
    }),
  )
}

function judgeState(scope: GateScope, earlier: StackFacts, acceptances: Acceptances): Partial<Judgement> {
  const { view } = scope
  const later = scope.later(earlier)
  const { location, state } = earlier.stack
  const { backend, backendFile, path, repo } = required(earlier.stack.code)
  if (view.selections.isRetired({ ...earlier.stack, code: null })) return {}
  if (isStateUnread(earlier)) {
    // What is not known of a backend may be the same in both revisions, but its known parts show most changes.
    const partsOf = ({ file, line, ...parts }: typeof backend): string => JSON.stringify({ ...parts, reason: null })
    const isUnchanged = later?.stack.code && partsOf(later.stack.code.backend) === partsOf(backend)
    return isUnchanged ? {} : { gaps: gapsOfState(required(scope.before), earlier) }
  }
  const addresses = (state?.summary?.resources ?? [])
    .filter(({ name }) => !name.startsWith('data.'))
    .flatMap(({ module, name, keys }) => keys.map((key) => joinAddress(module, name + formatKey(key))))
  if (!location || addresses.length === 0) return {}

  // Code that was not read in full may still name the state. A folder that gave no stack is a gap of the whole gate.
  const isDoubtful =
    later && !later.stack.location && (later.stack.missingState === 'unresolved' || !later.code?.isComplete)
  if (isDoubtful) return { gaps: gapsToday(view, later, ['no-state', 'unreadable-code']) }
  const isUnread = view.unreadReaders.folders.some(
    ({ evidence }) => evidence?.kind === 'file' && evidence.repo === repo && parentPath(evidence.file) === path,
  )
  if (!later && isUnread) return {}
  if (later?.stack.state?.fault) return { gaps: gapsOfState(view, later) }
  if (hasBeenCopied(scope, earlier)) return {}

  const byAcceptance = groupBy(addresses, (address) => acceptances.covers(earlier, address))
  const [accepted = [], left = []] = [byAcceptance.get(true), byAcceptance.get(false)]
  const url = locationUrl(location)
  const holding = `\`${url}\` holds ${plural(left.length, 'object')}`
  const retire = `list \`${url}\` under \`retired\` in tfleet.yaml`
  const occurrence = {
    stack: earlier.name,
    rule: null,
    message: later
      ? `Its state is now \`${locatorOf(required(later.stack.code).backend) ?? 'on another backend'}\`. ${holding} that no code would manage.`
      : `Its code is gone, and ${holding} that no code would manage.`,
    remedy: later
      ? `Keep the old key, or copy the state to the new one first, as \`init -migrate-state\` does. To abandon it, ${retire}.`
      : `Destroy the objects first. If the folder has moved, keep its key or copy the state. To abandon them, ${retire}.`,
    details: left.map((address) => `\`${address}\``),
    place: placeOf(scope, {
      stacks: [later, earlier],
      evidence: !later && backendFile ? [inRepo(repo, { file: backendFile, line: 1 })] : [],
      words: [['key'], ['bucket']],
    }),
  }
  return {
    occurrences: left.length > 0 ? [occurrence] : [],
    accepted: accepted.length > 0 ? [{ stack: earlier.name, by: '--accept', addresses: accepted }] : [],
  }
}

/** `init -migrate-state` leaves the old object behind. Its copy keeps the lineage, or at least holds the same objects. */
function hasBeenCopied(scope: GateScope, earlier: StackFacts): boolean {
  const old = required(earlier.stack.state?.summary)
  return scope.stacks.some((facts) => {
    const summary = facts.stack.state?.summary
    if (!summary || scope.before?.byId.get(facts.id)?.code) return false
    return old.lineage !== null && summary.lineage === old.lineage && summary.serial >= old.serial
  })
}
