import { groupBy, unique } from '@/lib/common/collections'
import type { CodeView, Located, ModuleUse } from '@/lib/fleet/code-view'
import type { FileEvidence } from '@/lib/fleet/model'
import { evidenceIn } from '@/lib/fleet/packages'
import { providerName } from '@/lib/terraform/lock-file'
import type { OutlineProvider } from '@/lib/terraform/module/outline'
import { isBuiltInProvider, providerType } from '@/lib/terraform/provider/address'
import { boundsProvider, lowestAdmitted } from '@/lib/terraform/provider/constraint'
import type { StackFacts } from './stack-facts'

/** What one stack asks of one provider. */
export interface ProviderUse {
  stack: string
  name: string
  /** By the lock file's entry for the registry that the stack's tool installs it from. */
  locked: string | null
  /** From its own code and from its modules. */
  constraints: string[]
  /** The locked version, else the lowest that the constraints admit. Null when they set no floor. */
  current: string | null
  /** The lock file or a constraint keeps a fresh `init` from taking any newer version. */
  isBounded: boolean
  /** False when only its state names the provider, and state records no version. */
  isInCode: boolean
}

export interface ProviderConstraint {
  text: string
  /** What the module calls the provider. */
  localName: string
  evidence: FileEvidence
  /** The use of a module repo that it lies behind. Null in the live repo. */
  use: ModuleUse | null
  /** It is in the stack's own folder or generated for it, and not in a module. */
  isOwn: boolean
}

export function providerUsesOf({ id, code, stack }: StackFacts): ProviderUse[] {
  const required = groupBy(code?.all('providers') ?? [], ({ name }) => name)
  const locks = new Map(Object.entries(code?.lockedProviders ?? {}))
  const inCode = new Set([...required.keys(), ...locks.keys()])
  const codeTypes = new Set([...inCode].map(providerType))
  // A state from before 0.13 gives no namespace, so the code says whose provider it is.
  const inState = (stack.state?.summary?.providers ?? []).filter((name) => !codeTypes.has(name)).map(providerName)
  return unique([...inCode, ...inState])
    .filter((name) => !isBuiltInProvider(name))
    .map((name) => {
      const locked = locks.get(name) ?? null
      const constraints = unique(required.get(name)?.flatMap((provider) => provider.constraints) ?? [])
      const isBounded = locked !== null || constraints.some(boundsProvider)
      const current = locked ?? floorOf(constraints) ?? floorOf(ownConstraints(code, name))
      return { stack: id, name, locked, constraints, current, isBounded, isInCode: inCode.has(name) }
    })
}

function floorOf(constraints: string[]): string | null {
  const lowest = lowestAdmitted(constraints)
  return lowest === '0.0.0' ? null : lowest
}

/** Where the constraints conflict, the stack's own say what it ran last. */
function ownConstraints(code: CodeView | null, source: string): string[] {
  return code ? providerConstraintsIn(code, source).flatMap(({ text, isOwn }) => (isOwn ? [text] : [])) : []
}

export function requirementsIn(code: CodeView, source: string): Located<OutlineProvider>[] {
  return code.all('providers').filter(({ name }) => name === source)
}

/** Every constraint on one provider in a stack's module tree. */
export function providerConstraintsIn(code: CodeView, source: string): ProviderConstraint[] {
  return code.modules().flatMap(({ tree, use, isOwn, ...place }) =>
    tree.outline.providers
      .filter(({ name }) => name === source)
      .flatMap((provider) =>
        provider.constraints.map((text, index) => ({
          text,
          localName: provider.localName ?? providerType(source),
          evidence: evidenceIn(place, provider.constraintsAt?.[index] ?? provider),
          use,
          isOwn,
        })),
      ),
  )
}
