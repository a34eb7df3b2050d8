import { refusalsIn } from '@/lib/analysis/admission'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { type CallFault, wrongCallsIn } from '@/lib/analysis/wrong-calls'
import type { RuleId } from '@/lib/config/rule-ids'
import { hasBlockingFeature } from '@/lib/upgrades/binary/rules/language'
import type { Finding } from '@/lib/upgrades/finding'
import { fixKey } from '@/lib/upgrades/fix'
import { installedProviders, refusalsToday } from '@/lib/upgrades/refusals-today'
import type { FindingDraft } from '@/lib/upgrades/rule'
import { findingsOfWrongCalls } from '@/lib/upgrades/rules/module-call'
import { gapsOfState, gapsToday, gapsWithoutRepo } from './gap'
import { combined, type Judgement, type NotChecked, type Occurrence } from './judgement'
import { namesIn, placeOf } from './places'
import type { GateScope } from './scope'
import { judgeUpgrades } from './upgrades'

/** These hold whichever release runs the stack. */
const OF_EVERY_RELEASE: readonly RuleId[] = ['missing-ref', 'provider-conflict', 'locked-provider', 'provider-state']

/** Stacks whose own binary, providers or modules would refuse their code. */
export function judgeRuns(scope: GateScope): Judgement {
  const { view, stacks } = scope
  const parts = stacks
    .filter(({ code }) => code)
    .flatMap((facts): Partial<Judgement>[] => [
      refusalsOf(scope, facts),
      wrongCallsOf(scope, facts),
      judgeUpgrades(scope, facts),
      {
        gaps: [
          ...gapsToday(view, facts, ['unreadable-code', 'unread-module']).filter(({ rule }) => rule !== 'missing-ref'),
          ...(facts.stack.state?.fault ? gapsOfState(view, facts) : []),
        ],
        notChecked: providersNotChecked(scope, facts),
      },
    ])
  return combined([{ gaps: gapsWithoutRepo(view) }, ...parts])
}

/** The same for a fault in both revisions, wherever its lines stand and whichever release finds it. */
function identityOf({ rule, message, fix }: Finding): string {
  const names = namesIn(message)
  const subject = fix && !('at' in fix) ? fixKey(fix) : ''
  return JSON.stringify([rule, subject, names, subject || names.length > 0 ? '' : message.replace(/:\d+/g, '')])
}

function refusalsOf(scope: GateScope, facts: StackFacts): Partial<Judgement> {
  const findings = refusalsToday(scope.view, facts)
  if (findings.length === 0) return {}
  const earlier = scope.earlier(facts)
  const before = scope.before && earlier?.code ? refusalsToday(scope.before, earlier) : []
  const old = new Set(before.filter(({ severity }) => severity === 'blocker').map(identityOf))
  return combined(
    findings.map((finding): Partial<Judgement> => {
      const { rule, severity, message } = finding
      if (old.has(identityOf(finding))) return {}
      // The schema is that of another version, so that the provider's own is missing.
      if (severity === 'gap' && OF_EVERY_RELEASE.includes(rule))
        return { notChecked: [{ stack: facts.name, reason: message.replace(/\.$/, ''), addresses: [] }] }
      const occurrence = occurrenceOf(scope, facts, rule, finding)
      if (severity === 'gap') return { gaps: [occurrence] }
      if (holdsForEveryRelease(facts, rule)) return { occurrences: [occurrence] }
      return { gaps: [{ ...occurrence, message: `${message} It may run another release.`, remedy: 'Pin the stack.' }] }
    }),
  )
}

/** An unpinned stack is judged with the release that it most likely runs. */
function holdsForEveryRelease(facts: StackFacts, rule: RuleId): boolean {
  const { basis, possible, isPinUnread } = facts.versions
  const isKnown = (basis === 'pin' || basis === 'attested') && !isPinUnread
  if (isKnown || possible.length === 1 || OF_EVERY_RELEASE.includes(rule)) return true
  if (rule === 'language') return possible.every((release) => hasBlockingFeature(facts, release))
  if (rule !== 'required-version') return false
  return possible.every((release) => {
    const code = facts.codeFor(release.tool)
    return code && refusalsIn(code, release).length > 0
  })
}

/**
 * CI can give a Terragrunt source an input that no file shows. The change is at fault all the same if files gave the
 * unit every input before it.
 */
function wrongCallsOf(scope: GateScope, facts: StackFacts): Partial<Judgement> {
  const faults = facts.code && !facts.waives('module-call') ? wrongCallsIn(facts.code) : []
  if (faults.length === 0) return {}
  const keyOf = ({ fault, name, address, within }: CallFault): string =>
    [fault, name, address, within?.address].join('\n')
  const earlier = scope.earlier(facts)?.code
  const before = earlier ? wrongCallsIn(earlier) : []
  const old = new Set(before.map(keyOf))
  const hadEveryInput = !!earlier?.isComplete && !!earlier.code.inputs && before.every(({ isCertain }) => isCertain)
  const added = faults
    .filter((fault) => !old.has(keyOf(fault)))
    .map((fault) => (hadEveryInput && fault.fault === 'missing-input' ? { ...fault, isCertain: true } : fault))
  return combined(
    findingsOfWrongCalls(added).map((draft) => ({
      [draft.severity === 'blocker' ? 'occurrences' : 'gaps']: [occurrenceOf(scope, facts, 'module-call', draft)],
    })),
  )
}

function occurrenceOf(scope: GateScope, facts: StackFacts, rule: RuleId, finding: FindingDraft): Occurrence {
  const { message, remedy, evidence } = finding
  const words = [...namesIn(message).map((name) => name.split('.').slice(-1)), ['version'], ['source']]
  const place = placeOf(scope, { stacks: [facts], evidence, words })
  return { stack: facts.name, rule, message, remedy, details: [], place }
}

function providersNotChecked({ view }: GateScope, facts: StackFacts): NotChecked[] {
  return installedProviders(view, facts).flatMap(({ source, version }) => {
    if (version && view.providers.schemaFor(source, version)) return []
    const reason = version
      ? `The code for \`${source}\`, since there is no schema of ${version}`
      : `The code for \`${source}\`, since neither a lock file nor a constraint settles its major version`
    return { stack: facts.name, reason, addresses: [] }
  })
}
