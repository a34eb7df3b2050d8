import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseAllDocuments, type Scalar } from 'yaml'
import { cached } from '@/lib/common/collections'
import { pastingHint } from '@/lib/common/text'
import { LimitError } from '@/lib/hcl/scope'
import { expandYaml } from '@/lib/hcl/yaml'
import type { PinProblem, Place } from '@/lib/terraform/pins/pin'
import { Text, type Variables } from './text'

/** A YAML value with its lines. Every scalar is text, since `1.10` is a version. What is absent is empty. */
export class Yaml {
  static readonly ABSENT = new Yaml({ file: '', line: 0 })

  constructor(
    readonly place: Place,
    readonly text = Text.EMPTY,
    readonly items: readonly Yaml[] = [],
    readonly entries: ReadonlyMap<string, Yaml> = new Map(),
    readonly tag: string | null = null,
  ) {}

  get exists(): boolean {
    return this !== Yaml.ABSENT
  }

  get value(): string {
    return this.text.value
  }

  /** For a setting that takes one item or a list. */
  get list(): readonly Yaml[] {
    return this.value || this.entries.size > 0 ? [this] : this.items
  }

  get(...keys: string[]): Yaml {
    return keys.reduce<Yaml>((node, key) => node.entries.get(key) ?? Yaml.ABSENT, this)
  }

  or(other: Yaml): Yaml {
    return this.exists ? this : other
  }

  /** The entries of a mapping, as `read` makes text of them. */
  variables(read: (node: Yaml) => Text = (node) => node.text): Variables {
    return new Map([...this.entries].map(([name, node]) => [name, read(node)]))
  }

  /** Mappings are merged at every depth, and anything else is replaced. */
  over(base: Yaml): Yaml {
    if (this.entries.size === 0 || base.entries.size === 0) return this.or(base)
    const merged = [...this.entries].map(([key, node]) => [key, node.over(base.get(key))] as const)
    return new Yaml(this.place, Text.EMPTY, [], new Map([...base.entries, ...merged]))
  }
}

/** The documents of a file, or why it has none. */
export function parseYaml(file: string, source: string): Yaml[] | PinProblem {
  const lineCounter = new LineCounter()
  const documents = parseAllDocuments(source, { schema: 'failsafe', uniqueKeys: false, logLevel: 'error', lineCounter })
  const [error] = documents.flatMap(({ errors }) => errors)
  if (error) {
    const hint = error.code === 'TAB_AS_INDENT' ? '; indent with spaces, not tabs' : pastingHint(source)
    return { file, line: error.linePos?.[0].line ?? 1, message: `the file is not valid YAML${hint}` }
  }
  try {
    documents.forEach(expandYaml)
  } catch (error) {
    if (!(error instanceof LimitError || error instanceof ReferenceError)) throw error
    return { file, line: 1, message: error instanceof LimitError ? error.message : 'a YAML alias has no anchor' }
  }

  const placeOf = (node: Node): Place => ({ file, line: lineCounter.linePos(node.range?.[0] ?? 0).line })
  return documents.map((document) => {
    const converted = new Map<Node, Yaml>()
    function convert(node: unknown): Yaml {
      if (isAlias(node)) return convert(node.resolve(document))
      if (!isNode(node)) return Yaml.ABSENT
      return cached(converted, node, () => {
        const place = placeOf(node)
        if (isScalar(node)) return new Yaml(place, textOf(node, place, source))
        if (isSeq(node)) return new Yaml(place, Text.EMPTY, node.items.map(convert), new Map(), node.tag)
        const pairs = isMap(node)
          ? node.items.map(({ key, value }) => [convert(key).value, convert(value)] as const)
          : []
        const inherited = pairs.flatMap(([key, value]) => (key === '<<' ? value.list.toReversed() : []))
        const own = pairs.filter(([key]) => key !== '<<')
        return new Yaml(place, Text.EMPTY, [], new Map([...inherited.flatMap(({ entries }) => [...entries]), ...own]))
      })
    }
    return convert(document.contents)
  })
}

/** Folding and indentation change a scalar of several lines, so each line of the source is looked up in its value. */
function textOf(scalar: Scalar, place: Place, source: string): Text {
  const value = typeof scalar.value === 'string' ? scalar.value : ''
  const origins = [{ offset: 0, place }]
  let searched = 0
  const lines = source.slice(scalar.range?.[0], scalar.range?.[1]).split('\n')
  for (const [index, line] of lines.entries()) {
    const offset = index > 0 && line.trim() ? value.indexOf(line.trim(), searched) : -1
    if (offset < 0) continue
    origins.push({ offset, place: { file: place.file, line: place.line + index } })
    searched = offset + line.trim().length
  }
  return new Text(value, origins)
}
