import { unique } from '@/lib/common/collections'
import { providerName } from '@/lib/terraform/lock-file'
import type { StackFacts } from './stack-facts'

/** What one stack asks of one provider. */
export interface ProviderUse {
  stack: string
  name: string
  locked: string | null
  /** From its own code and from its modules. */
  constraints: string[]
  /** False when only its state names the provider, and state records no version. */
  isInCode: boolean
}

/** The provider of `terraform_remote_state`, under its address and its name before 0.13. It has no version of its own. */
const BUILT_IN = new Set(['terraform.io/builtin/terraform', providerName('terraform')])

export function providerUsesOf({ id, code, stack }: StackFacts): ProviderUse[] {
  const required = code?.all('providers') ?? []
  const locks = new Map(Object.entries(stack.code?.lockedProviders ?? {}))
  const inCode = new Set([...required.map(({ name }) => name), ...locks.keys()])
  const codeTypes = new Set([...inCode].map((name) => name.split('/').at(-1)))
  // A state from before 0.13 gives no namespace, so the code says whose provider it is.
  const inState = (stack.state?.summary?.providers ?? []).filter((name) => !codeTypes.has(name)).map(providerName)
  return unique([...inCode, ...inState])
    .filter((name) => !BUILT_IN.has(name))
    .map((name) => ({
      stack: id,
      name,
      locked: locks.get(name) ?? null,
      constraints: unique(required.flatMap((provider) => (provider.name === name ? provider.constraints : []))),
      isInCode: inCode.has(name),
    }))
}
