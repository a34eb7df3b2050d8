import { attributeOf, blocksOf, literalText } from '@/lib/hcl/ast'
import type { FeatureId } from '../../compatibility/features'
import type { ModuleConfig } from '../config'
import type { ModuleNode } from '../tree'
import { passedProviders, sourceIn } from './provider-references'
import type { FeatureUse } from './recorder'

function configures({ files }: ModuleConfig, reference: string): boolean {
  return files
    .flatMap(({ hcl }) => blocksOf(hcl.body, 'provider'))
    .some(({ labels, body }) => {
      const alias = literalText(attributeOf(body, 'alias')?.value)
      const hasSettings = body.blocks.length > 0 || body.attributes.some(({ name }) => name !== 'alias')
      return hasSettings && [...labels, ...(alias ? [alias] : [])].join('.') === reference
    })
}

/** What later releases check between a call's `providers` and the module that it calls. */
export function usesInCalls({ config, calls }: ModuleNode): FeatureUse[] {
  return [...config.calls].flatMap(([name, { body, file, line }]) => {
    const called = calls.get(name)?.node?.config
    if (!called) return []
    const features = passedProviders(attributeOf(body, 'providers')?.value).flatMap(
      ({ inChild, inParent }): FeatureId[] => {
        if (configures(called, inChild)) return ['provider-passed-over-configuration']
        // A name that has no source here may get one from a file that Terragrunt generates.
        const hasSource = !!config.providers.get(inParent.split('.')[0] ?? '')?.source
        return hasSource && sourceIn(called, inChild) !== sourceIn(config, inParent) ? ['provider-type-mismatch'] : []
      },
    )
    return [...new Set(features)].map((feature) => ({ feature, file, line }))
  })
}
