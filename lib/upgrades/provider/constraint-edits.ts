import { type ProviderConstraint, providerConstraintsIn } from '@/lib/analysis/provider-use'
import { append, cached, uniqueBy } from '@/lib/common/collections'
import type { FileEvidence } from '@/lib/fleet/model'
import type { Action } from '@/lib/planner/plan'
import { admitsProvider, boundsProvider } from '@/lib/terraform/provider/constraint'
import { upgradeProviderConstraint, widenProviderConstraint } from '@/lib/terraform/provider/upgrade-constraint'
import type { ProviderUpgrade } from './upgrade'

export interface ConstraintEdit {
  action: Action
  /** Set if the edit changes the version of every stack that loads the line. */
  choosingLine: FileEvidence | null
}

interface Line {
  constraint: ProviderConstraint
  users: ProviderUpgrade[]
}

/** The edits of the live repo's constraints. A line gets the same edit from every stack that loads it. */
export class ConstraintEdits {
  private readonly lines = new Map<string, Line>()
  private readonly linesByStack = new Map<ProviderUpgrade, Line[]>()
  private readonly edits = new Map<Line, ConstraintEdit | null>()

  /** @param upgrades of all the stacks that are behind */
  constructor(upgrades: readonly ProviderUpgrade[]) {
    const keyOf = ({ evidence: { repo, file, line }, text }: ProviderConstraint): string =>
      [repo, file, line, text].join('\n')
    for (const upgrade of upgrades) {
      const constraints = upgrade.code ? providerConstraintsIn(upgrade.code, upgrade.source) : []
      for (const constraint of uniqueBy(
        constraints.filter(({ use }) => !use),
        keyOf,
      )) {
        const line = cached(this.lines, keyOf(constraint), () => ({ constraint, users: [] }))
        line.users.push(upgrade)
        append(this.linesByStack, upgrade, line)
      }
    }
  }

  of(upgrade: ProviderUpgrade): ConstraintEdit[] {
    const lines = this.linesByStack.get(upgrade) ?? []
    return lines.flatMap((line) => cached(this.edits, line, () => this.editOf(line, upgrade)) ?? [])
  }

  private editOf({ constraint, users }: Line, { source, version }: ProviderUpgrade): ConstraintEdit | null {
    const { text: from, evidence, isOwn } = constraint
    const unlocked = users.filter(({ use }) => !use?.locked)
    // Without a lock file, only its own constraint can say that a stack has been upgraded.
    if (admitsProvider(from, version) && !(isOwn && unlocked.length > 0)) return null
    const chooses = isOwn || users.length === 1 || unlocked.some((user) => !this.hasOwnBound(user))
    const to = (chooses ? upgradeProviderConstraint : widenProviderConstraint)(from, version)
    if (to === from) return null
    const text = `Change the constraint on \`${source}\` in \`${evidence.file}\` from "${from}" to "${to}".`
    return {
      action: { kind: 'provider-constraint', source, from, to, reachesOthers: chooses, text, evidence },
      choosingLine: chooses ? evidence : null,
    }
  }

  private hasOwnBound(upgrade: ProviderUpgrade): boolean {
    return !!this.linesByStack
      .get(upgrade)
      ?.some(({ constraint }) => constraint.isOwn && boundsProvider(constraint.text))
  }
}
