import { type Expression, literalText } from '@/lib/hcl/ast'
import { referenceNames } from '@/lib/hcl/walk'
import { providerName } from '../../lock-file'
import type { ModuleConfig } from '../config'

/** `aws.east`, written with or without quotes. */
export function providerReference(expression: Expression | undefined): string | null {
  return literalText(expression) ?? (expression && referenceNames(expression)?.join('.')) ?? null
}

/** The entries of a `providers` argument. */
export function passedProviders(providers: Expression | undefined): { inChild: string; inParent: string }[] {
  return (providers?.kind === 'object' ? providers.items : []).flatMap(({ key, value }) => {
    const [inChild, inParent] = [key, value].map(providerReference)
    return inChild && inParent ? [{ inChild, inParent }] : []
  })
}

/** The provider that a reference stands for in a module. */
export function sourceIn({ providers }: ModuleConfig, reference: string): string {
  const [localName = ''] = reference.split('.')
  return providerName(providers.get(localName)?.source ?? localName)
}
