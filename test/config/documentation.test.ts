import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { unique } from '@/lib/common/collections'
import { parseConfigFile } from '@/lib/config/parse-file'
import { configJsonSchema } from '@/lib/config/schema'
import { fillTemplate } from '@/lib/config/template'

const page = (name: string) => readFileSync(join(import.meta.dirname, '../../docs', name), 'utf8')
const REFERENCE = page('configuration.md')

function keysOf(schema, path = ''): string[] {
  const own = Object.entries(schema.properties ?? {}).flatMap(([name, inner]) => [
    path + name,
    ...keysOf(inner, `${path}${name}.`),
  ])
  return [...own, ...[schema.items ?? [], schema.anyOf ?? []].flat().flatMap((inner) => keysOf(inner, path))]
}

it('documents every key of tfleet.yaml, and no other', () => {
  // An entry of `paths` takes the repo's own settings, which are listed once.
  const keys = keysOf(configJsonSchema()).map((key) => key.replace(/^repos\.paths\.(?!match$|except$)/, 'repos.'))
  const documented = [...REFERENCE.matchAll(/^\| `([a-z_.]+)` /gm)].map(([, key]) => key)
  expect(documented.sort()).toEqual(unique(keys).sort())
})

it.each(['configuration.md', 'sources.md'])('has only valid examples in %s', (name) => {
  const examples = [...page(name).matchAll(/^```yaml\n(.*?)^```/gms)]
  expect(examples).not.toEqual([])
  for (const [, text = ''] of examples) expect(() => parseConfigFile(name, text)).not.toThrow()
})

it('shows what each placeholder really gives', () => {
  const rows = [...REFERENCE.matchAll(/^\| `(\{.+\})` +\| `(.+)`/gm)]
  expect(rows).not.toEqual([])
  for (const [, placeholder = '', text] of rows)
    expect(fillTemplate(placeholder, 'live', 'aws/prod/network')).toBe(text)
})

it('quotes the real message for a mistyped key', () => {
  const [message = 'none'] = /^tfleet\.yaml:.*/m.exec(REFERENCE) ?? []
  expect(() => parseConfigFile('tfleet.yaml', 'target: 1.9\nrepos:\n  - source: live\n    exlude: old')).toThrow(
    message,
  )
})
