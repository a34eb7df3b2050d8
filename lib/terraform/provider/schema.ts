import { brotliDecompressSync } from 'node:zlib'
import { cached } from '@/lib/common/collections'
import { decodeText } from '@/lib/common/text'

/** The names, kinds and flags of one version of a provider, as they are shipped and stored. */
export interface PackedSchema {
  /** As `providerName` spells it. */
  source: string
  version: string
  /** The lowest major version of the plugin protocol that it can have. */
  protocol: number
  /** A `SchemaTable` as JSON, compressed with Brotli, in base64. */
  table: string
}

/** Equal blocks are listed once, which is most of the compression: the WAF resources repeat theirs thousands of times. */
export interface SchemaTable {
  /** Each is `NAME:FLAGS` or `NAME:FLAGS:BLOCK` for each member, with spaces between. `BLOCK` is a position in this list. */
  blocks: string[]
  /** The block whose members are the types, named as in `SchemaType`. */
  top: number
}

/** `aws_vpc`, `data.aws_vpc`, `ephemeral.aws_kms_secrets`, or `provider` for the provider's own settings. */
export type SchemaType = string
export const PROVIDER_SETTINGS: SchemaType = 'provider'

export const MEMBER_FLAGS = {
  isBlock: 'b',
  /** An attribute that may be written as blocks too, as a list or set of objects may. */
  takesBlocks: 'a',
  isRequired: 'r',
  isReadOnly: 'c',
  isDeprecated: 'd',
  /** At most one block of this type. */
  isSingular: '1',
} as const

export const SHAPE_FLAGS = { object: 'o', list: 'l', set: 's', map: 'm' } as const
export type Shape = keyof typeof SHAPE_FLAGS

/** An attribute, a nested block type or, at the top, a resource type. */
export interface SchemaMember extends Record<keyof typeof MEMBER_FLAGS, boolean> {
  /** Null for a string, number or boolean, and for a value of any type. */
  shape: Shape | null
  /** Those of the object, or of each element. Null if that is no object. */
  members(): SchemaMembers | null
}

export type SchemaMembers = ReadonlyMap<string, SchemaMember>

/** Unpacks on first use, and then only the blocks that are asked for. */
export class ProviderSchema {
  readonly version: string
  private table: SchemaTable | undefined
  private readonly blocks = new Map<number, SchemaMembers>()

  constructor(readonly packed: PackedSchema) {
    this.version = packed.version
  }

  typeOf(type: SchemaType): SchemaMember | undefined {
    return this.blockAt(this.unpacked().top).get(type)
  }

  private unpacked(): SchemaTable {
    return (this.table ??= JSON.parse(
      decodeText(brotliDecompressSync(Buffer.from(this.packed.table, 'base64'))),
    ) as SchemaTable)
  }

  private blockAt(position: number): SchemaMembers {
    return cached(this.blocks, position, () => {
      const entries = this.unpacked().blocks[position]?.split(' ').filter(Boolean) ?? []
      return new Map(entries.map((entry) => this.parseMember(entry)))
    })
  }

  private parseMember(entry: string): [string, SchemaMember] {
    const [name = '', flags = '', block] = entry.split(':')
    const shapes = Object.keys(SHAPE_FLAGS) as Shape[]
    return [
      name,
      {
        isBlock: flags.includes(MEMBER_FLAGS.isBlock),
        takesBlocks: flags.includes(MEMBER_FLAGS.takesBlocks),
        isRequired: flags.includes(MEMBER_FLAGS.isRequired),
        isReadOnly: flags.includes(MEMBER_FLAGS.isReadOnly),
        isDeprecated: flags.includes(MEMBER_FLAGS.isDeprecated),
        isSingular: flags.includes(MEMBER_FLAGS.isSingular),
        shape: shapes.find((shape) => flags.includes(SHAPE_FLAGS[shape])) ?? null,
        members: () => (block ? this.blockAt(Number(block)) : null),
      },
    ]
  }
}
