import { cached, groupBy } from '@/lib/common/collections'
import { providerName } from '../lock-file'
import type { Position } from '../module/files'
import type { OutlineTree } from '../module/outline-tree'
import { providerType } from './address'
import { PROVIDER_SETTINGS, type SchemaType } from './schema'
import {
  type AttributeRead,
  type BlockUse,
  decodeUses,
  type FileUses,
  isName,
  type MemberUse,
  type Reference,
  STEP,
  typeAt,
} from './schema-uses'

/** A block as its provider gets it, with override files merged in. */
export interface ProviderBlock extends Position {
  source: string
  type: SchemaType
  members: LocatedMember[]
  isRepeated: boolean
}

export interface LocatedMember extends MemberUse {
  file: string
}

/** Its steps start at one instance of the resource. */
export interface ProviderRead extends Position, Pick<AttributeRead, 'steps' | 'isGuarded'> {
  source: string
  type: SchemaType
}

/** What one module's own files ask of providers' schemas. */
export interface ModuleUses {
  blocks: ProviderBlock[]
  reads: ProviderRead[]
}

const REPETITION = new Set(['count', 'for_each'])

/**
 * @param sibling the other half of the same module: a Terragrunt unit's own files for its source, and the reverse.
 * It helps to understand the module's names, and its own are not listed.
 */
export function moduleUsesOf(tree: OutlineTree, sibling: OutlineTree | null): ModuleUses {
  const scope = new Scope(tree, sibling)
  const own = scope.files.filter(({ isOwn }) => isOwn)
  return {
    blocks: own.flatMap(({ file, blocks, isOverride }) =>
      blocks.flatMap((block) => {
        // A provider has one block for each alias, so those are not merged.
        if (typeAt(block.address) === PROVIDER_SETTINGS) return scope.merge([{ ...block, file, isOverride }]) ?? []
        return isOverride ? [] : (scope.blockAt(block.address) ?? [])
      }),
    ),
    reads: own.flatMap(({ file, reads }) =>
      reads.flatMap(({ line, isGuarded, ...reference }) => {
        const found = scope.resolve(reference)
        return found?.steps.some(isName) ? [{ ...found, file, line, isGuarded }] : []
      }),
    ),
  }
}

type FileBlock = BlockUse & { file: string; isOverride?: true }

class Scope {
  readonly files: (FileUses & { file: string; isOwn: boolean; isOverride?: true })[]
  private readonly trees: OutlineTree[]
  private readonly declared: Map<string, FileBlock[]>
  private readonly merged = new Map<string, ProviderBlock | null>()
  private readonly children = new Map<string, Scope | null>()

  constructor(tree: OutlineTree, sibling: OutlineTree | null) {
    this.trees = sibling ? [tree, sibling] : [tree]
    this.files = this.trees.flatMap(({ outline }) =>
      (outline.schemaUses ?? []).map((uses) => ({ ...uses, ...decodeUses(uses), isOwn: outline === tree.outline })),
    )
    const blocks = this.files.flatMap(({ file, isOverride, blocks }) =>
      blocks.map((block) => ({ ...block, file, isOverride })),
    )
    this.declared = groupBy(blocks, ({ address }) => address)
  }

  blockAt(address: string): ProviderBlock | null {
    return cached(this.merged, address, () => this.merge(this.declared.get(address) ?? []))
  }

  merge(parts: FileBlock[]): ProviderBlock | null {
    const inOrder = parts.toSorted((a, b) => Number(!!a.isOverride) - Number(!!b.isOverride))
    const [first] = inOrder
    if (!first) return null
    const members = inOrder.reduce<LocatedMember[]>(
      (earlier, { members: later, file }) => [
        ...earlier.filter(({ name }) => !later.some((member) => member.name === name)),
        ...later.map((member) => ({ ...member, file })),
      ],
      [],
    )
    return {
      source: this.sourceOf(first.provider),
      type: typeAt(first.address),
      file: first.file,
      line: first.line,
      members: members.filter(({ name }) => !REPETITION.has(name)),
      isRepeated: members.some(({ name }) => REPETITION.has(name)),
    }
  }

  /** Follows a reference through modules' outputs to a resource, and past the instance key. */
  resolve({ address, steps }: Reference): Pick<ProviderRead, 'source' | 'type' | 'steps'> | null {
    if (address.startsWith('module.')) return this.resolveOutput(address.slice('module.'.length), steps)
    const block = this.blockAt(address)
    const [first] = steps
    // A single resource can be taken as a list of one.
    const takesInstance = block?.isRepeated || first === STEP.splat || first === STEP.number
    return block && { source: block.source, type: block.type, steps: takesInstance ? steps.slice(1) : steps }
  }

  private resolveOutput(name: string, steps: string[]): ReturnType<Scope['resolve']> {
    const caller = this.trees.find(({ children }) => children.has(name))
    const child = cached(this.children, name, () => {
      const tree = caller?.children.get(name)
      return tree ? new Scope(tree, null) : null
    })
    const repeat = caller?.outline.calls.find((call) => call.name === name)?.repeat
    const [outputName, ...rest] = repeat === 'count' || repeat === 'for_each' ? steps.slice(1) : steps
    const output = child?.files.flatMap(({ outputs }) => outputs).find((each) => each.name === outputName)
    if (!child || !output) return null
    return child.resolve({ address: output.value.address, steps: [...output.value.steps, ...rest.slice(output.depth)] })
  }

  /** Where one half of a module only implies a provider, the source that the other half declares holds. */
  private sourceOf(localName: string): string {
    const implied = providerName(localName)
    const named = this.trees
      .flatMap(({ outline }) => outline.providers)
      .filter((provider) => (provider.localName ?? providerType(provider.name)) === localName)
    return named.find(({ name }) => name !== implied)?.name ?? implied
  }
}
