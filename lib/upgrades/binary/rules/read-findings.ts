import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Read, Reader } from '@/lib/analysis/stack-facts'
import type { ReadFailure } from '@/lib/analysis/state-features'
import { cached, unique } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import { inRepo } from '@/lib/fleet/evidence'
import type { Evidence } from '@/lib/fleet/model'
import { evidenceOfRead } from '@/lib/fleet/read-evidence'
import { latestPatches } from '@/lib/terraform/compatibility/releases'
import { READ_RULES, type ReadRule, TRIGGER_OF_RULE } from '@/lib/terraform/compatibility/state-reads'
import { compareVersions, formatRelease, type Release } from '@/lib/terraform/version'
import { type Fix, fixTitle } from '../../fix'
import { type FindingDraft, MAX_EVIDENCE, stateEvidence } from '../../rule'
import type { BinaryUpgrade } from '../upgrade'

const CODE_TO_REMOVE: Partial<Record<ReadRule, string>> = {
  'check-results': 'the check blocks',
  'validation-results': 'the validations of',
  'ephemeral-results': 'the conditions on',
}

export const RENAME_WITH_0_11 =
  'Give the module or the alias a name that starts with a letter, and apply with 0.11. For a module, run `terraform state mv` before that.'

const waysOutByUpgrade = new WeakMap<BinaryUpgrade, Map<string, { text: string; evidence: Evidence[] }>>()

export function nameOf({ name, facts }: Reader): string {
  return facts ? `\`${name}\`` : `the partner \`${name}\``
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1)
}

/** "`prod/app` runs 1.5.6", or what is known instead. */
export function whoRuns(reader: Reader, release: Release): string {
  const { basis, release: known } = reader.versions
  const verb = basis !== 'state' ? 'runs' : known === release ? 'last wrote its state with' : 'is assumed to run'
  return `${capitalised(nameOf(reader))} ${verb} ${formatRelease(release)}`
}

export function causeOf(rule: ReadRule): string {
  return `${READ_RULES[rule].cause} (error: ${READ_RULES[rule].error})`
}

export function readEvidence({ fleet }: FleetView, { reader: { facts }, edge }: Read): Evidence[] {
  if (!facts || !edge) return []
  if (edge.declaredAt) return [inRepo(facts.stack.code?.repo ?? '', edge.declaredAt)]
  return edge.blocks.slice(0, 1).flatMap((block) => evidenceOfRead(facts.stack, block, fleet.outlines) ?? [])
}

/** The reader's smallest upgrade, as advice and as a fix. */
export function upgradeReader({ reader }: Read, { rule, fix: to }: ReadFailure): { remedy: string; fix: Fix | null } {
  if (rule === 'unconvertible-state') return { remedy: RENAME_WITH_0_11, fix: null }
  const fix: Fix = {
    kind: 'upgrade-reader',
    reader: { id: reader.id, name: reader.name, isPartner: !reader.facts },
    to,
  }
  const dormancy = reader.facts?.isDormant ? ' It is dormant: if it is no longer in use, retire it in tfleet.yaml.' : ''
  const unpinned = reader.versions.basis === 'state' ? ' If it already runs that, pin or attest its version.' : ''
  return { remedy: `${fixTitle(fix)} first.${dormancy || unpinned}`, fix }
}

/** For a read that works today and would fail once the producer is upgraded. */
export function readerWouldBreak(upgrade: BinaryUpgrade, read: Read): FindingDraft[] {
  const { reader, method } = read
  const { failure } = read.ifProducerRuns(upgrade.to)
  if (!failure || read.today.failure) return []
  const { release: effective, rule } = failure
  const how = method === 'output' ? 'fetches this stack’s outputs with its own binary' : 'reads this stack’s state'
  const when = upgrade.hasReachedTarget
    ? `the next apply with ${formatRelease(upgrade.to)}`
    : `an apply with ${formatRelease(upgrade.to)}`
  const { remedy, fix } = upgradeReader(read, failure)
  const waysOut = cached(
    cached(waysOutByUpgrade, upgrade, () => new Map()),
    `${formatRelease(effective)} ${method}`,
    () => otherWaysOut(upgrade, read, effective, rule),
  )
  return [
    {
      severity: 'blocker',
      message: `${whoRuns(reader, effective)} and ${how}. After ${when} it would fail on ${causeOf(rule)}.`,
      remedy: remedy + waysOut.text,
      related: [reader.id],
      evidence: [...readEvidence(upgrade.view, read), ...waysOut.evidence],
      fix,
    },
  ]
}

function otherWaysOut(
  { facts, code, to }: BinaryUpgrade,
  read: Read,
  reader: Release,
  rule: ReadRule,
): { text: string; evidence: Evidence[] } {
  const floor = facts.versions.stateRelease ?? facts.versions.release
  const stop = latestPatches(floor?.tool ?? to.tool)
    .filter(
      ({ tool, version }) =>
        (tool !== to.tool || compareVersions(version, to.version) < 0) &&
        compareVersions(version, floor?.version ?? '0') >= 0,
    )
    .findLast((candidate) => !read.failureOn(reader, facts.writes(candidate)))
  const triggers = code?.all('triggers').filter(({ trigger }) => trigger === TRIGGER_OF_RULE[rule]) ?? []
  const names = listOf(unique(triggers.map(({ name }) => `\`${name}\``)), 3)
  const ways = [
    stop && `stay on ${formatRelease(stop)} for now`,
    triggers.length > 0 && CODE_TO_REMOVE[rule] && `remove ${CODE_TO_REMOVE[rule]} ${names}`,
  ].filter(Boolean)
  return {
    text: ways.length > 0 ? ` Or ${ways.join(', or ')}.` : '',
    evidence: triggers.slice(0, MAX_EVIDENCE).map(({ evidence }) => evidence),
  }
}

/**
 * For a read that works today and would fail once the reader is upgraded. A newer release can fail where an older one
 * works.
 */
export function producerWouldBeUnreadable({ view, to }: BinaryUpgrade, read: Read): FindingDraft[] {
  const { producer } = read
  const { failure } = read.ifReaderRuns(to)
  if (!failure || (read.today.failure && failure.state === producer.stored)) return []
  const { rule, state, fix } = failure
  const holding = state === producer.stored ? 'holds' : 'will, after its next apply, hold'
  return [
    {
      severity: 'blocker',
      message: `This stack reads \`${producer.name}\`, whose state ${holding} ${causeOf(rule)}. ${formatRelease(to)} cannot read that.`,
      remedy: fix
        ? `Upgrade to ${formatRelease(fix)} or a later release that can read it.`
        : rule === 'unconvertible-state'
          ? `Correct \`${producer.name}\` first. ${RENAME_WITH_0_11}`
          : 'Stop reading that state directly.',
      related: [producer.id],
      evidence: [...readEvidence(view, read), ...stateEvidence(producer)],
      fix: fix && { kind: 'choose-target', release: fix, inPlaceOf: to },
    },
  ]
}
