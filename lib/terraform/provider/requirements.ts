import { cached } from '@/lib/common/collections'
import { providerName } from '../lock-file'
import type { ModuleConfig } from '../module/config'
import { positionIn } from '../module/files'
import type { OutlineProvider } from '../module/outline'
import { providerType } from './address'
import { localProviderOf } from './read-uses'

/** Declared providers, and those that resources imply. What is as usual is left out, to keep outlines small. */
export function providersOf(config: ModuleConfig): OutlineProvider[] {
  const providers = new Map<string, OutlineProvider>()
  for (const [localName, { source, constraints, file, line, ...rest }] of config.providers) {
    const name = providerName(source ?? localName)
    const constraintsAt = constraints.map((constraint) => ({ file: constraint.file, line: constraint.line }))
    const registry = /^registry\.(terraform\.io|opentofu\.org)(?=\/)/i.exec(source ?? '')?.[0].toLowerCase()
    providers.set(localName, {
      name,
      constraints: constraints.map(({ text }) => text),
      file,
      line,
      ...(localName !== providerType(name) && { localName }),
      ...(registry && { registry }),
      ...(constraintsAt.some((at) => at.file !== file || at.line !== line) && { constraintsAt }),
      ...rest,
    })
  }
  const ephemeral = config.files.flatMap((file) =>
    file.hcl.body.blocks
      .filter(({ type }) => type === 'ephemeral')
      .map(({ labels, body, line }) => [labels.join('.'), { body, ...positionIn(file, line) }] as const),
  )
  for (const [address, { body, file, line }] of [...config.resources, ...ephemeral]) {
    const localName = localProviderOf(address.replace(/^data\./, '').split('.')[0] ?? '', body)
    cached(providers, localName, () => ({ name: providerName(localName), constraints: [], file, line }))
  }
  providers.delete('terraform')
  return [...providers.values()]
}
