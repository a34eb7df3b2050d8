import { cached } from '@/lib/common/collections'
import { argumentOf, attributeOf, type Body, type Expression, literalText } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import { Unknown } from '@/lib/hcl/values'
import { childPath } from '../file-tree'
import type { Declaration } from '../module/config'
import { type Position, positionIn } from '../module/files'
import type { ModuleInstance } from '../module/instance'
import { type BlockInstance, repeatOf } from '../module/scope'
import type { SurveyedRead } from '../module/survey'
import type { ModuleNode } from '../module/tree'
import { type Carrier, collectionOf, entriesOf, namespaceOf, type OutputCollector, outputsIn } from './carriers'
import { MAX_ELEMENTS, type OutputFollower } from './follower'
import { atLine, type Site, withCarriers, within } from './site'
import type { Need } from './use'

const META_ARGUMENTS = ['count', 'for_each', 'depends_on', 'provider', 'providers', 'source', 'version']
const TOO_MANY = new Unknown('it has too many instances')

/** What all the modules of one stack share. */
export interface FollowedStack {
  follower: OutputFollower
  reads: ReadonlyMap<ModuleInstance, (SurveyedRead & { collector: OutputCollector })[]>
  /** For a module that lies in the live repo, the folder; else null. */
  folderOf(node: ModuleNode): string | null
}

export interface ModuleEntry {
  /** What the caller passes, by variable. */
  inputs: ReadonlyMap<string, Carrier[]>
  need: Need
  /** The outputs of a root module leave the stack. */
  isRoot: boolean
  /** The line of the live repo that stands for a line of the module. */
  placeOf(position: Position): Position
}

/** Follows outputs of other stacks through one module instance, and those below it. */
export class ModuleFollower {
  private readonly follower: OutputFollower
  private readonly names: ReadonlyMap<string, Carrier[]>
  private readonly followed = new Map<string, Carrier[]>()
  private localPositions: Map<string, Position> | undefined

  constructor(
    private readonly stack: FollowedStack,
    private readonly module: ModuleInstance,
    private readonly entry: ModuleEntry,
  ) {
    this.follower = stack.follower
    const states = namespaceOf((name) => this.once(`data ${name}`, () => this.remoteState(name)))
    this.names = new Map([
      ['var', namespaceOf((name) => this.once(`var ${name}`, () => this.variable(name)))],
      ['local', namespaceOf((name) => this.once(`local ${name}`, () => this.local(name)))],
      ['module', namespaceOf((name) => this.once(`module ${name}`, () => this.call(name)))],
      ['data', namespaceOf((type) => (type === 'terraform_remote_state' ? states : []))],
    ])
  }

  /** Goes through every block, since Terraform also evaluates what nothing refers to. Returns the module's outputs. */
  run(): Carrier[] {
    const { follower } = this
    const { variables, locals, calls, resources, outputs, files } = this.module.node.config
    for (const [root, declared] of [
      ['var', variables] as const,
      ['local', locals] as const,
      ['module', calls] as const,
    ])
      for (const name of declared.keys()) this.named(root, name)
    const others = files.flatMap((file) =>
      file.hcl.body.blocks.flatMap(({ type, body, line }) =>
        type === 'provider' || type === 'import' || type === 'check' ? { body, ...positionIn(file, line) } : [],
      ),
    )
    for (const declaration of [...resources.values(), ...others]) {
      if (!follower.reachesBody(declaration.body, this.siteOf(declaration))) continue
      for (const { site } of this.instancesOf(declaration)) follower.passOnBody(declaration.body, site, META_ARGUMENTS)
    }
    return collectionOf(
      [...outputs].map(([name, declaration]) => {
        const value = attributeOf(declaration.body, 'value')
        const site = this.siteOf(declaration, value?.line)
        follower.passOnBody(declaration.body, site, ['value', 'depends_on'])
        const carriers = follower.follow(value?.value, site)
        if (this.entry.isRoot) follower.passOn(carriers, site)
        return [name, carriers]
      }),
    )
  }

  private named(root: string, name: string): Carrier[] {
    return (this.names.get(root) ?? []).flatMap((carrier) => (carrier.kind === 'namespace' ? carrier.member(name) : []))
  }

  /** A name that refers to itself holds nothing more the second time. */
  private once(key: string, compute: () => Carrier[]): Carrier[] {
    return cached(this.followed, key, () => {
      this.followed.set(key, [])
      return compute()
    })
  }

  private siteOf({ file, line: first }: Position, line = first): Site {
    // All of a generated file stands at one line.
    const placeOf = (other: number): Position =>
      this.entry.placeOf({ file, line: file.startsWith('/') ? first : other })
    return { scope: this.module.scope, names: this.names, need: this.entry.need, place: placeOf(line), placeOf }
  }

  private remoteState(name: string): Carrier[] {
    const address = `data.terraform_remote_state.${name}`
    const body = this.module.node.config.resources.get(address)?.body
    const reads = this.stack.reads.get(this.module)?.filter((read) => read.name === address) ?? []
    const defaults = argumentOf(body, 'defaults')
    return shaped(
      body,
      reads.map(({ instance, collector }) => {
        const fallbacks = defaults ? [evaluate(defaults, instance.scope)] : []
        return [instance, [{ kind: 'data-source', collector, need: 'needed', fallbacks }]]
      }),
    )
  }

  private variable(name: string): Carrier[] {
    const declaration = this.module.node.config.variables.get(name)
    const given = this.entry.inputs.get(name)
    if (!declaration || !given) return []
    return this.converted(given, attributeOf(declaration.body, 'type')?.value, this.siteOf(declaration))
  }

  /** An object type takes the attributes that it names, and drops the others. */
  private converted(carriers: Carrier[], type: Expression | undefined, site: Site): Carrier[] {
    if (type?.kind !== 'call') return carriers
    const [inner] = type.args
    if (type.name === 'optional') return this.converted(carriers, inner, site)
    if (inner?.kind !== 'object') {
      return carriers.flatMap((carrier) =>
        carrier.kind === 'collection'
          ? collectionOf(entriesOf(carrier).map(([key, members]) => [key, this.converted(members, inner, site)]))
          : carrier,
      )
    }
    return collectionOf(
      inner.items.map(({ key, value }) => {
        const isOptional = value.kind === 'call' && value.name === 'optional'
        const members = this.follower.member(carriers, literalText(key), isOptional ? within(site, 'optional') : site)
        return [literalText(key), this.converted(members, value, site)]
      }),
    )
  }

  private local(name: string): Carrier[] {
    const { locals, files } = this.module.node.config
    this.localPositions ??= new Map(
      files.flatMap((file) =>
        file.hcl.body.blocks
          .filter(({ type }) => type === 'locals')
          .flatMap(({ body }) => [...body.attributes, ...body.blocks])
          .map((local) => ['name' in local ? local.name : local.type, positionIn(file, local.line)] as const),
      ),
    )
    const position = this.localPositions.get(name)
    return position ? this.follower.follow(locals.get(name), this.siteOf(position)) : []
  }

  private call(name: string): Carrier[] {
    const { follower, module, stack } = this
    const declaration = module.node.config.calls.get(name)
    if (!declaration) return []
    const { body } = declaration
    if (!module.node.calls.get(name)?.node?.readsState && !follower.reachesBody(body, this.siteOf(declaration)))
      return []
    const results = this.instancesOf(declaration).map(({ instance, site }): [BlockInstance, Carrier[]] => {
      const child = module.child(name, instance)
      const inputs = new Map<string, Carrier[]>()
      for (const argument of body.attributes.filter((each) => !META_ARGUMENTS.includes(each.name))) {
        const here = atLine(site, argument.line)
        const carriers = follower.follow(argument.value, here)
        if (carriers.length === 0) continue
        if (!child || !isWhole(child.node)) follower.passOn(carriers, here)
        for (const { collector } of outputsIn(carriers)) collector.passedAt ??= here.place
        inputs.set(argument.name, carriers)
      }
      if (!child || (inputs.size === 0 && !child.node.readsState)) return [instance, []]
      const folder = stack.folderOf(child.node)
      const placeOf = ({ file, line }: Position): Position =>
        folder === null ? site.place : { file: childPath(folder, file), line }
      return [instance, new ModuleFollower(stack, child, { inputs, need: site.need, placeOf, isRoot: false }).run()]
    })
    return shaped(body, results)
  }

  /** Terraform evaluates nothing in a block that has no instance. */
  private instancesOf(declaration: Declaration): { instance: BlockInstance; site: Site }[] {
    const { follower } = this
    const { scope } = this.module
    const { body } = declaration
    const repeat = attributeOf(body, 'for_each') ?? attributeOf(body, 'count')
    const outer = this.siteOf(declaration)
    const elements = follower.follow(repeat?.value, this.siteOf(declaration, repeat?.line))
    const withSite = (instance: BlockInstance, need: Need): { instance: BlockInstance; site: Site } => {
      const value = follower.element(elements, instance.key === null ? null : String(instance.key), outer)
      const site = withCarriers(within(outer, need), 'each', collectionOf([['value', value]]))
      return { instance, site: { ...site, scope: instance.scope } }
    }
    const instances = scope.expand(body)
    if (instances instanceof Unknown) return [withSite(scope.anyInstance(instances), 'conditional')]
    const known = instances.slice(0, MAX_ELEMENTS).map((instance) => withSite(instance, 'needed'))
    return instances.length > MAX_ELEMENTS ? [...known, withSite(scope.anyInstance(TOO_MANY), 'conditional')] : known
  }
}

/** Whether all of the module's own files were read. */
export function isWhole({ config }: ModuleNode): boolean {
  return config.files.every(({ hcl }) => hcl.errors.length === 0)
}

/** The value of a block: that of its one instance, or a collection of them all. */
function shaped(body: Body | undefined, instances: [BlockInstance, Carrier[]][]): Carrier[] {
  const repeat = body && repeatOf(body)
  if (repeat !== 'count' && repeat !== 'for_each') return instances.flatMap(([, carriers]) => carriers)
  return collectionOf(instances.map(([{ key }, carriers]) => [key === null ? null : String(key), carriers]))
}
