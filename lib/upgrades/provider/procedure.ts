import { join, quote } from 'shlex'
import type { Stack } from '@/lib/fleet/model'
import type { Procedure, Step } from '@/lib/planner/plan'
import type { Preparation } from '@/lib/planner/procedure/outline'
import { buildProcedure } from '@/lib/planner/procedure/procedure'
import { LOCK_FILE } from '@/lib/terraform/lock-file'

export function procedureOf(stack: Stack, { to, group, purpose, actions }: Step): Procedure {
  return buildProcedure(stack, {
    before: null,
    after: null,
    isGrouped: group !== null,
    insteadOfFirstPlan: purpose === 'repair' ? 'It cannot plan as it is, so start with the changes.' : undefined,
    preparations: actions.flatMap((action) => (action.kind === 'provider-lock' ? [locking(action.address, to)] : [])),
    expectsChanges: true,
    applyNote:
      'Stop first if the plan destroys or replaces anything. The provider may rewrite the state in a form that its earlier version cannot read.',
  })
}

/**
 * `init -upgrade` would upgrade every provider and module, and take the newest version that the constraints admit.
 * `providers lock` alone keeps the locked version. Both fill in an entry that has a version and no hashes.
 */
function locking(address: string, version: string): Preparation {
  const draft = `${LOCK_FILE}.new`
  const withoutEntry = ['awk', '-v', `name="${address}"`, '$1 == "provider" { skip = $2 == name } !skip', LOCK_FILE]
  const entry = ['printf', '\\nprovider "%s" {\\n  version = "%s"\\n}\\n', address, version]
  return {
    text: `Lock this provider at ${version}, and leave the others as they are. Add a \`-platform\` to the last command for each platform that runs the stack.`,
    commands: (cli) => [
      `touch ${LOCK_FILE}`,
      `{ ${join(withoutEntry)} && ${join(entry)}; } > ${quote(draft)}`,
      `mv ${quote(draft)} ${LOCK_FILE}`,
      cli.init(),
      cli.run('providers', 'lock', address),
    ],
  }
}
