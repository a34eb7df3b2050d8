import type { FleetView } from '@/lib/analysis/fleet-view'
import { outputsReadByOthers } from '@/lib/analysis/outputs-read'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { cached } from '@/lib/common/collections'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import { configuredAliases } from '@/lib/terraform/module/wrong-calls'
import { type Caller, constraintsByProvider } from './interface-changes'

const constraintsByCode = new WeakMap<CodeView, Map<string, string[]>>()

/** What one use of a module relies on. */
export function callerOf(view: FleetView, facts: StackFacts, code: CodeView, use: ModuleUse): Caller {
  const isTerragrunt = use.kind === 'terragrunt-source'
  return {
    arguments: use.arguments,
    // A Terragrunt source is the root module, so its outputs are the stack's.
    usedOutputs: isTerragrunt ? outputsReadByOthers(view, facts) : new Set(use.usedOutputs),
    // Neither Terragrunt nor `terraform_remote_state` passes on that an output is sensitive.
    exposedOutputs: new Set(use.details?.exposedOutputs),
    providerAliases: use.details?.providers ?? (isTerragrunt && code.own ? configuredAliases(code.own.outline) : []),
    isTerragrunt,
    lockedProviders: code.lockedProviders,
    providerConstraints: cached(constraintsByCode, code, () =>
      constraintsByProvider(code.all('providers').filter((provider) => !provider.use)),
    ),
  }
}
