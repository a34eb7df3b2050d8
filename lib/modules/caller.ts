import type { FleetView } from '@/lib/analysis/fleet-view'
import { outputsReadByOthers } from '@/lib/analysis/outputs-read'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { cached } from '@/lib/common/collections'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import { type Caller, constraintsByProvider } from './interface-changes'

const constraintsByCode = new WeakMap<CodeView, Map<string, string[]>>()

/** What one use of a module relies on. */
export function callerOf(view: FleetView, facts: StackFacts, code: CodeView, use: ModuleUse): Caller {
  const isTerragrunt = use.kind === 'terragrunt-source'
  return {
    arguments: use.arguments,
    // A Terragrunt source is the root module, so its outputs are the stack's.
    usedOutputs: isTerragrunt ? outputsReadByOthers(view, facts) : new Set(use.usedOutputs),
    isTerragrunt,
    lockedProviders: code.lockedProviders,
    providerConstraints: cached(constraintsByCode, code, () =>
      constraintsByProvider(code.all('providers').filter((provider) => !provider.use)),
    ),
  }
}
