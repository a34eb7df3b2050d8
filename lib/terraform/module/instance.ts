import { posix } from 'node:path'
import { cached, required } from '@/lib/common/collections'
import { attributeOf, type Body } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import type { FileAccess } from '@/lib/hcl/functions/files'
import { Budget } from '@/lib/hcl/scope'
import { HclObject, Unknown, unread, type Value } from '@/lib/hcl/values'
import type { InstanceKey } from '../address'
import type { MountedTree } from '../file-tree'
import type { Tool } from '../version'
import { type BlockInstance, type Inputs, type ModuleEnvironment, ModuleScope } from './scope'
import type { ModuleNode } from './tree'

const IN_OTHER_REPO = unread({ message: 'paths and files are not evaluated in a module from another repo' })
const NO_FILES: FileAccess = {
  absolute: () => IN_OTHER_REPO,
  read: () => IN_OTHER_REPO,
  exists: () => IN_OTHER_REPO,
  filesUnder: () => IN_OTHER_REPO,
}

/** What every module of one stack shares. */
export interface RunContext {
  tool: Tool
  workspace: string
  budget: Budget
  /** The repo and folder that the stack runs in. Without it, files and paths are unknown. */
  home: { mount: MountedTree; packageKey: string; directory: string } | null
}

export function nodeFor(tool: Tool, node: ModuleNode): ModuleNode {
  return tool === 'opentofu' ? (node.forTofu ?? node) : node
}

/** One instance of a module in one stack, given its inputs. */
export class ModuleInstance {
  readonly node: ModuleNode
  readonly scope: ModuleScope
  private readonly children = new Map<string, ModuleInstance | null>()
  private readonly instancesByKey = new Map<Body, Map<InstanceKey, BlockInstance>>()

  /** @param unmasked see `masked` */
  constructor(
    node: ModuleNode,
    readonly inputs: Inputs,
    readonly context: RunContext,
    private readonly unmasked?: ModuleInstance,
  ) {
    this.node = nodeFor(context.tool, node)
    this.scope = new ModuleScope({
      config: this.node.config,
      inputs,
      workspace: context.workspace,
      budget: context.budget,
      unmasked: unmasked?.scope,
      outputsOf: (call, instance) =>
        this.child(call, instance)?.outputs() ?? new Unknown(`module.${call} could not be read`),
      ...this.surroundings(),
    })
  }

  /**
   * The same instance with every sensitive variable unknown, in it and below. An unknown spoils all that depends on it,
   * through any function, local or module, so the keys that this one still knows are safe to store.
   */
  masked(): ModuleInstance {
    const { node, inputs, context } = this
    if (!node.hasSensitive && !inputs.masked) return this
    return new ModuleInstance(node, inputs.masked ?? inputs, { ...context, budget: new Budget() }, this)
  }

  /** The instance of a block that sees the values of sensitive variables, though not the keys that come from them. */
  unmaskedOf(body: Body, instance: BlockInstance): BlockInstance {
    const { unmasked } = this
    if (!unmasked) return instance
    const instances = this.scope.expand(body)
    if (instances instanceof Unknown) return unmasked.scope.anyInstance(instances)
    const byKey = cached(this.instancesByKey, body, () => {
      const all = unmasked.scope.expand(body)
      return new Map(all instanceof Unknown ? [] : all.map((found) => [found.key, found]))
    })
    return byKey.get(instance.key) ?? instance
  }

  inputsOf(call: string, instance: BlockInstance): Inputs {
    const body = this.node.config.calls.get(call)?.body
    const inScope =
      ({ scope }: BlockInstance): Inputs =>
      (name) => {
        const argument = attributeOf(body, name)
        const value = argument && evaluate(argument.value, scope)
        return value instanceof Unknown && value.isError ? value.derived() : value
      }
    if (!this.unmasked || !body) return inScope(instance)
    return Object.assign(inScope(this.unmaskedOf(body, instance)), { masked: inScope(instance) })
  }

  /** Null when the called module could not be read. */
  child(call: string, instance: BlockInstance): ModuleInstance | null {
    return cached(this.children, `${call} ${instance.key}`, () => {
      const node = this.node.calls.get(call)?.node
      if (!node) return null
      const inputs = this.inputsOf(call, instance)
      const unmasked = this.unmasked?.child(
        call,
        this.unmaskedOf(required(this.node.config.calls.get(call)).body, instance),
      )
      return new ModuleInstance(node, inputs.masked ?? inputs, this.context, unmasked ?? undefined)
    })
  }

  private outputs(): Value {
    const entries = [...this.node.config.outputs].map(([name, { body }]) => {
      const expression = attributeOf(body, 'value')?.value
      return [name, () => (expression ? evaluate(expression, this.scope) : null)] as const
    })
    return new HclObject(entries)
  }

  private surroundings(): Pick<ModuleEnvironment, 'paths' | 'files'> {
    const { home } = this.context
    if (!home) return {}
    if (home.packageKey !== this.node.package.key)
      return { paths: { module: IN_OTHER_REPO, root: IN_OTHER_REPO, cwd: IN_OTHER_REPO }, files: NO_FILES }
    const module = posix.relative(`/${home.directory}`, `/${this.node.directory}`) || '.'
    return {
      paths: { module, root: '.', cwd: home.mount.absolute(home.directory) },
      files: home.mount.accessFrom(home.directory),
    }
  }
}
