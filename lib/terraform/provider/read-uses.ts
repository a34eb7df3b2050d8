import { cached } from '@/lib/common/collections'
import { attributeOf, type Block, blocksOf, type Body, type Expression, literalText } from '@/lib/hcl/ast'
import { childrenOf, referenceNames } from '@/lib/hcl/walk'
import type { ModuleConfig } from '../module/config'
import { isOverrideFile, type ModuleFile, positionIn } from '../module/files'
import { membersOf } from './read-members'
import { type Bindings, elementOf, ReferenceResolver, type Referent, referentAt } from './references'
import { encodeUses, type FileUses, isName, plainName, type SchemaUses, STEP, typeAt } from './schema-uses'

const RESOURCE_MODES = new Set(['resource', 'data', 'ephemeral'])
const READS_NOTHING = new Set(['terraform', 'variable', 'moved', 'removed'])
/** Their references name a block or a provider, and read no attribute. */
const NAMING_ARGUMENTS = new Set(['depends_on', 'provider', 'providers', 'to'])
const NO_BINDINGS: Bindings = new Map()

/** Most files are the same from one tag to the next, and are read once. */
export class SchemaUseReader {
  private readonly byFile = new WeakMap<ModuleFile, { locals: [string, string][]; uses: SchemaUses | null }>()

  usesOf({ files, locals }: ModuleConfig): SchemaUses[] {
    const resolver = new ReferenceResolver(locals)
    const describe = (local: string): string => JSON.stringify(resolver.local(local))
    return files.flatMap((file) => {
      // What a file reads through a local depends on the file that defines it.
      if (this.byFile.get(file)?.locals.some(([name, was]) => describe(name) !== was)) this.byFile.delete(file)
      const { uses } = cached(this.byFile, file, () => {
        const reader = new FileReader(file, resolver)
        const text = encodeUses(reader.read())
        const override = isOverrideFile(file.name) && { isOverride: true as const }
        return {
          locals: [...reader.localsUsed].map((name): [string, string] => [name, describe(name)]),
          uses: text ? { ...positionIn(file, 0), text, ...override } : null,
        }
      })
      return uses ?? []
    })
  }
}

/** The local name of the provider that a resource belongs to. */
export function localProviderOf(type: string, body: Body): string {
  const chosen = attributeOf(body, 'provider')?.value
  const reference = chosen && (literalText(chosen) ?? referenceNames(chosen)?.[0])
  return plainName(reference?.split('.')[0] ?? type.split('_')[0] ?? '')
}

class FileReader {
  readonly localsUsed = new Set<string>()
  private readonly uses: FileUses = { blocks: [], reads: [], outputs: [] }

  constructor(
    private readonly file: ModuleFile,
    private readonly resolver: ReferenceResolver,
  ) {}

  read(): FileUses {
    for (const block of this.file.hcl.body.blocks) this.readBlock(block)
    return this.uses
  }

  /** All of a generated file lies at the block that generates it. */
  private readonly lineOf = (line: number): number => (this.file.generatedAt ? 0 : line)

  private readBlock(block: Block): void {
    const { type, labels, body } = block
    if (READS_NOTHING.has(type)) return
    if (type === 'check') {
      for (const inner of body.blocks) this.readBlock(inner)
      return
    }
    const bindings = new Map<string, Referent | null>()
    const [first = '', second = ''] = labels.map(plainName)
    if (type === 'provider') this.addBlock(block, `provider.${first}`, first)
    if (RESOURCE_MODES.has(type)) {
      const address = `${type === 'resource' ? '' : `${type}.`}${first}.${second}`
      const isRepeated = attributeOf(body, 'count') ?? attributeOf(body, 'for_each')
      const self = { ...referentAt(address), steps: isRepeated ? [STEP.key] : [] }
      this.addBlock(block, address, localProviderOf(first, body))
      this.readIgnoredChanges(body, self)
      bindings.set('self', self)
    }
    const forEach = attributeOf(body, 'for_each')
    if (forEach) bindings.set('each.value', elementOf(this.resolver.resolve(forEach.value, NO_BINDINGS)))
    const attributes = body.attributes.filter(({ name }) => type === 'locals' || !NAMING_ARGUMENTS.has(name))
    this.readBody({ attributes, blocks: body.blocks }, bindings)
    if (type === 'output') this.readOutput(first, body)
  }

  private addBlock({ body, line }: Block, address: string, provider: string): void {
    const isJson = this.file.name.endsWith('.json')
    const members = membersOf(body, { type: typeAt(address), isJson, lineOf: this.lineOf })
    this.uses.blocks.push({ address, provider, line: this.lineOf(line), members })
  }

  private readIgnoredChanges(body: Body, self: Referent): void {
    const ignored = attributeOf(blocksOf(body, 'lifecycle')[0]?.body, 'ignore_changes')
    if (ignored?.value.kind !== 'tuple') return
    for (const item of ignored.value.items) {
      // 0.11 quoted them. Terraform checks no more than the names of blocks on the way, so keys are left out.
      const names = literalText(item)?.split(/[.[]/, 1) ?? referenceNames(item) ?? []
      const steps = names.filter((name) => name !== '*').flatMap((name) => [STEP.splat, plainName(name)])
      const line = this.lineOf(ignored.line)
      const { address } = self
      if (steps.length > 0) this.uses.reads.push({ address, steps: [...self.steps, ...steps], line, isGuarded: false })
    }
  }

  private readOutput(name: string, body: Body): void {
    const value = attributeOf(body, 'value')?.value
    const referent = value && this.resolver.resolve(value, NO_BINDINGS)
    // An attribute's own members are seldom read through an output, and listing every output would double the text.
    const names = referent?.steps.filter(isName).length
    if (referent && names === (referent.address.startsWith('module.') ? 1 : 0))
      this.uses.outputs.push({ name, value: referent, depth: referent.depth })
  }

  private readBody({ attributes, blocks }: Body, bindings: Bindings): void {
    for (const { name, value, line } of attributes) if (name !== 'ignore_changes') this.readValue(value, line, bindings)
    for (const { type, labels, body } of blocks) {
      const collection = type === 'dynamic' && attributeOf(body, 'for_each')?.value
      if (!collection) {
        this.readBody(body, bindings)
        continue
      }
      const named = attributeOf(body, 'iterator')?.value
      const iterator = (named && (literalText(named) ?? referenceNames(named)?.[0])) ?? labels[0] ?? ''
      const element = elementOf(this.resolver.resolve(collection, bindings))
      this.readBody({ attributes: body.attributes, blocks: [] }, bindings)
      const inner = new Map(bindings).set(iterator, null).set(`${iterator}.value`, element)
      this.readBody({ attributes: [], blocks: body.blocks }, inner)
    }
  }

  /** Long operator chains nest deeply, so this does not recurse. */
  private readValue(value: Expression, line: number, outer: Bindings): void {
    const pending = [{ expression: value, bindings: outer, isGuarded: false, isWhole: true }]
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { expression, bindings, isGuarded, isWhole } = next
      const target = 'target' in expression ? expression.target : null
      if (target && isWhole) this.addRead(expression, line, bindings, isGuarded)
      if (expression.kind === 'attribute' && target?.kind === 'variable' && target.name === 'local')
        this.localsUsed.add(expression.name)
      const clause = 'clause' in expression ? expression.clause : null
      const inner = clause ? this.resolver.bind(clause, bindings) : bindings
      const guarded = guardedArgumentsOf(expression)
      for (const child of childrenOf(expression)) {
        if (!child || child.kind === 'literal' || child.kind === 'variable') continue
        pending.push({
          expression: child,
          bindings: child === clause?.collection ? bindings : inner,
          isGuarded: isGuarded || guarded.includes(child),
          isWhole: child !== target,
        })
      }
    }
  }

  private addRead(expression: Expression, line: number, bindings: Bindings, isGuarded: boolean): void {
    const referent = this.resolver.resolve(expression, bindings)
    if (!referent || referent.address.startsWith('data.terraform_remote_state.')) return
    const { address, steps, staticSteps } = referent
    const add = (read: string[], guarded: boolean): void => {
      // The first name after a module is its output, which no schema describes.
      if (read.filter(isName).length > (address.startsWith('module.') ? 1 : 0))
        this.uses.reads.push({ address, steps: read, line: this.lineOf(line), isGuarded: guarded })
    }
    if (!this.addsStep(expression, steps, bindings)) return
    const isChecked = !address.startsWith('module.')
    if (isGuarded && isChecked) add(steps.slice(0, staticSteps), false)
    if (!isGuarded || !isChecked || staticSteps < steps.length) add(steps, isGuarded)
  }

  /** `local.ids[0]` reads nothing that the definition of `ids` does not. */
  private addsStep(expression: Expression, steps: string[], bindings: Bindings): boolean {
    let start = expression
    while ('target' in start && !(start.kind === 'attribute' && this.isNamed(start.target, bindings)))
      start = start.target
    return steps.length > (this.resolver.resolve(start, bindings)?.steps.length ?? 0)
  }

  private isNamed(root: Expression, bindings: Bindings): boolean {
    return root.kind === 'variable' && !bindings.get(root.name)
  }
}

function guardedArgumentsOf(expression: Expression): Expression[] {
  if (expression.kind !== 'call') return []
  if (expression.name === 'can') return expression.args
  return expression.name === 'try' ? expression.args.slice(0, -1) : []
}
