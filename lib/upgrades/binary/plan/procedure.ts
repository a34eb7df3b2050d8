import type { Stack } from '@/lib/fleet/model'
import type { Procedure, Step } from '@/lib/planner/plan'
import type { Preparation } from '@/lib/planner/procedure/outline'
import { buildProcedure } from '@/lib/planner/procedure/procedure'

type BinaryStep = Pick<Step, 'from' | 'to' | 'purpose' | 'group' | 'isPinAhead' | 'replacesProviders'>

export function procedureOf(stack: Stack, step: BinaryStep): Procedure {
  const { from, to, purpose, group, isPinAhead, replacesProviders = [] } = step
  return buildProcedure(stack, {
    before: from,
    after: to,
    isGrouped: group !== null,
    insteadOfFirstPlan: isPinAhead
      ? `Its pin is already ahead of its state. Check that the plan was clean with ${from}, at the commit before the bump.`
      : undefined,
    preparations: replacesProviders.length > 0 ? [providerReplacement(to, replacesProviders)] : [],
    applyNote:
      purpose === 'required-stop'
        ? 'Do so even if the plan shows no changes: this is what rewrites the state.'
        : 'With no changes S3 keeps the old version number, and the pin is the only record.',
  })
}

function providerReplacement(release: string, names: string[]): Preparation {
  return {
    text: `With ${release}, rewrite the provider addresses. The first init fails, once it has set up the backend. Correct the new address of any provider that is not HashiCorp’s.`,
    commands: (cli) =>
      names.map((name) => cli.run('state', 'replace-provider', `registry.terraform.io/-/${name}`, `hashicorp/${name}`)),
    writesState: true,
  }
}
