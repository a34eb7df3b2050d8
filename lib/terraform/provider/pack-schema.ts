import { brotliCompressSync, constants } from 'node:zlib'
import * as z from 'zod'
import { cached } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { listOf, NOT_UTF8, pastingHint } from '@/lib/common/text'
import { nestsTooDeeply } from '@/lib/hcl/parse-json'
import { providerName } from '../lock-file'
import { MEMBER_FLAGS, type PackedSchema, PROVIDER_SETTINGS, type SchemaTable, type Shape, SHAPE_FLAGS } from './schema'

// The format is that of https://developer.hashicorp.com/terraform/cli/commands/providers/schema
const memberName = z.string().regex(/^[^\s:]+$/)
const nesting = z.enum(['single', 'group', 'list', 'set', 'map'])
const attributeSchema = z.object({
  type: z.unknown().optional(),
  required: z.boolean().optional(),
  optional: z.boolean().optional(),
  computed: z.boolean().optional(),
  deprecated: z.boolean().optional(),
  get nested_type() {
    return z.object({ nesting_mode: nesting, attributes: z.record(memberName, attributeSchema).optional() }).optional()
  },
})
const blockSchema = z.object({
  deprecated: z.boolean().optional(),
  attributes: z.record(memberName, attributeSchema).optional(),
  get block_types() {
    const limit = z.number().optional()
    const nested = z.object({ nesting_mode: nesting, block: blockSchema, min_items: limit, max_items: limit })
    return z.record(memberName, nested).optional()
  },
})
const types = z.record(memberName, z.object({ block: blockSchema })).default({})
const providerSchema = z.object({
  provider: z.object({ block: blockSchema.optional() }).optional(),
  resource_schemas: types,
  data_source_schemas: types,
  ephemeral_resource_schemas: types,
})
const documentSchema = z.object({ format_version: z.string(), provider_schemas: z.record(z.string(), z.unknown()) })

type JsonAttribute = z.infer<typeof attributeSchema>
type JsonBlock = z.infer<typeof blockSchema>
type Flags = Partial<Record<keyof typeof MEMBER_FLAGS, boolean>>

interface Content {
  shape: Shape | null
  block: number | null
}

/**
 * Keeps the names, kinds and flags of one provider from the output of `terraform providers schema -json`.
 * @param quality Brotli's, from 0 to 11
 */
export function packSchema(source: string, version: string, fileName: string, json: string, quality = 5): PackedSchema {
  const provider = parseProvider(source, fileName, json)
  const builder = new TableBuilder()
  const entries = [
    [PROVIDER_SETTINGS, { block: provider.provider?.block ?? {} }] as const,
    ...Object.entries(provider.resource_schemas),
    ...Object.entries(provider.data_source_schemas).map(([type, each]) => [`data.${type}`, each] as const),
    ...Object.entries(provider.ephemeral_resource_schemas).map(([type, each]) => [`ephemeral.${type}`, each] as const),
  ].map(([type, { block }]) =>
    entryOf(
      type,
      { isBlock: true, isDeprecated: block.deprecated },
      { shape: 'object', block: builder.addBlock(block) },
    ),
  )
  const top = builder.add(entries)
  const table: SchemaTable = { blocks: [...builder.positions.keys()], top }
  const compressed = brotliCompressSync(JSON.stringify(table), {
    params: { [constants.BROTLI_PARAM_QUALITY]: quality },
  })
  return { source, version, protocol: builder.hasNestedAttributes ? 6 : 4, table: compressed.toString('base64') }
}

function parseProvider(source: string, fileName: string, json: string): z.infer<typeof providerSchema> {
  const refuse = (cause: string): never => {
    throw new UserError(`${fileName} is not the output of \`terraform providers schema -json\`: ${cause}.`)
  }
  if (json.includes('\0')) refuse(NOT_UTF8)
  if (json.trim() === '') refuse('it is empty')
  if (nestsTooDeeply(json)) refuse('it is nested too deeply')
  let data: unknown
  try {
    data = JSON.parse(json)
  } catch {
    // The parser's own message quotes the file, which may be a state that was named by mistake.
    refuse(`it is not JSON, or it is cut off${pastingHint(json)}`)
  }
  const schemas = documentSchema.safeParse(data).data?.provider_schemas ?? refuse('it lists no provider schemas')
  const addresses = Object.keys(schemas)
  const address = addresses.find((each) => providerName(each) === source)
  if (address === undefined) {
    const others = addresses.length > 0 ? ` It has ${listOf(addresses.map(providerName))}.` : ''
    throw new UserError(`${fileName} has no schema of ${source}.${others}`)
  }
  const { data: provider, error } = providerSchema.safeParse(schemas[address])
  return provider ?? refuse(`"${error.issues[0]?.path.join('.') || address}" is malformed`)
}

class TableBuilder {
  readonly positions = new Map<string, number>()
  /** Only version 6 of the plugin protocol has them. */
  hasNestedAttributes = false

  add(entries: string[]): number {
    return cached(this.positions, entries.sort().join(' '), () => this.positions.size)
  }

  addBlock({ attributes = {}, block_types: blockTypes = {} }: JsonBlock): number {
    const nested = Object.entries(blockTypes).map(([name, { nesting_mode: mode, block, ...limits }]) => {
      const shape = shapeOf(mode)
      const flags = {
        isBlock: true,
        isRequired: (limits.min_items ?? 0) > 0,
        isDeprecated: block.deprecated,
        isSingular: shape === 'object' || limits.max_items === 1,
      }
      return entryOf(name, flags, { shape, block: this.addBlock(block) })
    })
    return this.add([...Object.entries(attributes).map(([name, each]) => this.attributeEntry(name, each)), ...nested])
  }

  private attributeEntry(name: string, attribute: JsonAttribute): string {
    const { nested_type: nested, required, optional, computed, deprecated } = attribute
    this.hasNestedAttributes ||= !!nested
    const content = nested
      ? { shape: shapeOf(nested.nesting_mode), block: this.addBlock({ attributes: nested.attributes }) }
      : this.contentOf(attribute.type)
    const flags = {
      takesBlocks: !nested && content.block !== null && (content.shape === 'list' || content.shape === 'set'),
      isRequired: required,
      isReadOnly: computed && !optional && !required,
      isDeprecated: deprecated,
    }
    return entryOf(name, flags, content)
  }

  /** A type is `"string"`, `["list", TYPE]` or `["object", { NAME: TYPE }]`. */
  private contentOf(type: unknown): Content {
    const [kind, inner] = Array.isArray(type) ? (type as unknown[]) : []
    if (kind === 'object') {
      const named = Object.entries(inner ?? {}).filter(([name]) => memberName.safeParse(name).success)
      return {
        shape: 'object',
        block: this.add(named.map(([name, each]) => this.attributeEntry(name, { type: each }))),
      }
    }
    if (kind !== 'list' && kind !== 'set' && kind !== 'map') return { shape: null, block: null }
    const element = this.contentOf(inner)
    return { shape: kind, block: element.shape === 'object' ? element.block : null }
  }
}

function shapeOf(mode: z.infer<typeof nesting>): Shape {
  return mode === 'single' || mode === 'group' ? 'object' : mode
}

function entryOf(name: string, flags: Flags, { shape, block }: Content): string {
  const letters = Object.entries(MEMBER_FLAGS).map(([flag, letter]) => (flags[flag as keyof Flags] ? letter : ''))
  return `${name}:${letters.join('')}${shape ? SHAPE_FLAGS[shape] : ''}${block === null ? '' : `:${block}`}`
}
