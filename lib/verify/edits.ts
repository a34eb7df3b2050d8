import { type Attribute, attributeOf, type Block, blocksOf, type Body, literalText } from '@/lib/hcl/ast'
import { providerName } from '@/lib/terraform/lock-file'
import type { ModuleConfig } from '@/lib/terraform/module/config'
import type { ProviderVersion } from '@/lib/terraform/provider/address'

/** Edits of a copied file. They keep its line numbers, so that an error points at the line in the repo. */
export interface Edit {
  start: number
  end: number
  text: string
}

export function applyEdits(text: string, edits: readonly Edit[]): string {
  return edits
    .toSorted((a, b) => b.start - a.start)
    .reduce((edited, { start, end, text: replacement }) => {
      const lineEnds = edited.slice(start, end).replace(/[^\n]/g, '')
      return edited.slice(0, start) + replacement + lineEnds + edited.slice(end)
    }, text)
}

/** As a string of HCL or of JSON. */
export function setText({ start, end }: Attribute, value: string): Edit {
  return { start, end, text: JSON.stringify(value) }
}

/** In a JSON file, a property called `//` is a comment. */
export function removeAttribute(text: string, { name, start, end }: Attribute): Edit {
  const nameStart = text.lastIndexOf(name, start)
  const isJson = /^"\s*:/.test(text.slice(nameStart + name.length, start))
  return isJson ? { start: nameStart, end: nameStart + name.length, text: '//' } : { start: nameStart, end, text: '' }
}

export function settingsIn(body: Body, type: string): Block[] {
  return blocksOf(body, 'terraform').flatMap((settings) => blocksOf(settings.body, type))
}

/** `init -backend=false` does not look at these values, and they are all that tells many stacks apart. */
export function blankBackend(body: Body): Edit[] {
  return settingsIn(body, 'backend')
    .flatMap((backend) => backend.body.attributes)
    .filter(({ value }) => literalText(value) !== null)
    .map((attribute) => setText(attribute, ''))
}

/** Makes each constraint on the provider ask for the version. */
export function constrainProvider(text: string, body: Body, config: ModuleConfig, goal: ProviderVersion): Edit[] {
  const isGoal = (localName: string): boolean =>
    providerName(config.providers.get(localName)?.source ?? localName) === goal.source
  const inBlocks = blocksOf(body, 'provider')
    .filter(({ labels }) => isGoal(labels[0] ?? ''))
    .flatMap((block) => attributeOf(block.body, 'version') ?? [])
    .map((attribute) => setText(attribute, goal.version))
  const required = settingsIn(body, 'required_providers')
    .flatMap((block) => block.body.attributes)
    .filter(({ name }) => isGoal(name))
    .flatMap((attribute) => {
      if (attribute.value.kind !== 'object') return [setText(attribute, goal.version)]
      const code = text
        .slice(attribute.start, attribute.end)
        .replace(/(#|\/\/).*/g, (comment) => ' '.repeat(comment.length))
      const [start, end] = /\bversion"?\s*[=:]\s*"([^"]*)"/d.exec(code)?.indices?.[1] ?? []
      if (start === undefined || end === undefined) return []
      return [{ start: attribute.start + start, end: attribute.start + end, text: goal.version }]
    })
  return [...inBlocks, ...required]
}

/** Takes a provider out of a lock file, as `init -upgrade` would for that provider alone. */
export function unlockProvider(text: string, { blocks }: Body, source: string): Edit[] {
  return blocks.flatMap(({ labels, start }, index) =>
    providerName(labels[0] ?? '') === source ? [{ start, end: blocks[index + 1]?.start ?? text.length, text: '' }] : [],
  )
}
