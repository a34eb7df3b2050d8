import type { FleetView } from '@/lib/analysis/fleet-view'
import type { PinGroup } from '@/lib/analysis/pin-groups'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { cached } from '@/lib/common/collections'
import type { Release } from '@/lib/terraform/version'
import { judge, type StackAssessment } from '../judge'
import { BINARY_RULES } from './rules'
import { type GroupStanding, groupStanding, sharedPin } from './rules/shared-pin'
import { type BinaryUpgrade, binaryUpgradeOf } from './upgrade'

/** Judges the stacks of one view. A stack that shares its pin is judged with the others, each of them once. */
export class BinaryAssessor {
  private readonly alone = new Map<StackFacts, StackAssessment>()
  private readonly standings = new Map<PinGroup, GroupStanding>()

  constructor(
    private readonly view: FleetView,
    private readonly releaseFor: (facts: StackFacts) => Release,
  ) {}

  assess(facts: StackFacts): StackAssessment {
    const pinGroup = this.view.pinGroups.get(facts)
    if (!pinGroup) return this.judgeAlone(facts)
    const ownOf = (member: StackFacts): StackAssessment => cached(this.alone, member, () => this.judgeAlone(member))
    const group = cached(this.standings, pinGroup, () => groupStanding(pinGroup, pinGroup.members.map(ownOf)))
    const own = ownOf(facts)
    return judge({ ...this.upgradeOf(facts), own, group }, [sharedPin], own)
  }

  private judgeAlone(facts: StackFacts): StackAssessment {
    return judge(this.upgradeOf(facts), BINARY_RULES)
  }

  private upgradeOf(facts: StackFacts): BinaryUpgrade {
    return binaryUpgradeOf(this.view, facts, this.releaseFor(facts))
  }
}
