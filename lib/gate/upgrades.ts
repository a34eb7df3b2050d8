import type { StackFacts } from '@/lib/analysis/stack-facts'
import { callerOf } from '@/lib/modules/caller'
import { type BreakingChange, breakingFor, interfaceChanges } from '@/lib/modules/interface-changes'
import { seriesOf } from '@/lib/terraform/version'
import { language } from '@/lib/upgrades/binary/rules/language'
import { unconfirmedLanguage } from '@/lib/upgrades/binary/rules/unconfirmed-language'
import { type BinaryRule, binaryUpgradeOf } from '@/lib/upgrades/binary/upgrade'
import { judge } from '@/lib/upgrades/judge'
import type { Severity } from '@/lib/upgrades/verdicts'
import { combined, type Judgement, type Occurrence } from './judgement'
import { placeOf } from './places'
import type { GateScope } from './scope'

const REMEDIES: Partial<Record<BreakingChange['kind'], string>> = {
  'changed-type': 'Check that the input has a value of that type.',
  'sensitive-output': 'Mark the outputs that pass it on as `sensitive`, and keep it out of `for_each`.',
}

/** What the rules of an upgrade find only by comparing the versions that a change chooses with those that it leaves. */
export function judgeUpgrades(scope: GateScope, facts: StackFacts): Partial<Judgement> {
  const earlier = scope.earlier(facts)
  return earlier?.code ? combined([newBinary(scope, facts, earlier), ...newModuleRefs(scope, facts, earlier)]) : {}
}

/** That code ran on one series says nothing of another, where tfleet's tables do not cover it. */
function newBinary(scope: GateScope, facts: StackFacts, earlier: StackFacts): Partial<Judgement> {
  const [from, to] = [earlier.versions.effective, facts.versions.effective]
  if (!to || (from?.tool === to.tool && seriesOf(from.version) === seriesOf(to.version))) return {}
  // Today's code is judged, as an upgrade from the versions of the base revision.
  const rules = [language, unconfirmedLanguage].map((rule): BinaryRule => ({
    ...rule,
    check: (upgrade) => rule.check({ ...upgrade, facts: earlier, hasReachedTarget: false }),
  }))
  const { findings } = judge(binaryUpgradeOf(scope.view, facts, to), rules)
  const withSeverity = (wanted: Severity): Occurrence[] =>
    findings
      .filter(({ severity, waived }) => severity === wanted && !waived)
      .map(({ rule, message, remedy, evidence }) => {
        const place = placeOf(scope, { stacks: [facts], evidence, words: [[to.version]] })
        return { stack: facts.name, rule, message, remedy, details: [], place }
      })
  return { gaps: withSeverity('gap'), warnings: withSeverity('warning') }
}

/** Inputs and outputs that come or go make a wrong call, which needs no base revision. These do not. */
function newModuleRefs(scope: GateScope, facts: StackFacts, earlier: StackFacts): Partial<Judgement>[] {
  const { code } = facts
  if (!code || facts.waives('module-interface')) return []
  return code.uses.flatMap((use) => {
    const old = earlier.code?.uses.find(({ address }) => address === use.address)
    if (!old?.tree || !use.tree || old.tree === use.tree) return []
    const changes = breakingFor(callerOf(scope.view, facts, code, use), interfaceChanges(old.tree, use.tree))
    const subject = use.address ? `\`${use.address}\`` : 'its source'
    return changes.flatMap(({ kind, text, isCertain }): Partial<Judgement>[] => {
      const remedy = REMEDIES[kind]
      if (!remedy) return []
      const message = `In the new version of ${subject}, ${text}.`
      const place = placeOf(scope, { stacks: [facts], evidence: [use.evidence], words: [['source'], ['version']] })
      const found: Occurrence = { stack: facts.name, rule: 'module-interface', message, remedy, details: [], place }
      // The change may also give an input its new type, and no value is kept that would show it.
      return [kind === 'sensitive-output' && isCertain ? { occurrences: [found] } : { warnings: [found] }]
    })
  })
}
