import { posix } from 'node:path'
import { cached } from '@/lib/common/collections'
import { attributeOf } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import type { Budget } from '@/lib/hcl/scope'
import { HclObject, Unknown, type Value } from '@/lib/hcl/values'
import type { MountedTree } from '../file-tree'
import type { Tool } from '../version'
import { type BlockInstance, type Inputs, type ModuleEnvironment, ModuleScope } from './scope'
import type { ModuleNode } from './tree'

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

  constructor(
    node: ModuleNode,
    readonly inputs: Inputs,
    readonly context: RunContext,
  ) {
    this.node = nodeFor(context.tool, node)
    this.scope = new ModuleScope({
      config: this.node.config,
      inputs,
      workspace: context.workspace,
      budget: context.budget,
      outputsOf: (call, instance) =>
        this.child(call, instance)?.outputs() ?? new Unknown(`module.${call} could not be read`),
      ...this.surroundings(),
    })
  }

  inputsOf(call: string, { scope }: BlockInstance): Inputs {
    const body = this.node.config.calls.get(call)?.body
    return (name) => {
      const argument = attributeOf(body, name)
      const value = argument && evaluate(argument.value, scope)
      return value instanceof Unknown && value.isError ? value.derived() : value
    }
  }

  /** Null when the called module could not be read. */
  child(call: string, instance: BlockInstance): ModuleInstance | null {
    return cached(this.children, `${call} ${instance.key}`, () => {
      const node = this.node.calls.get(call)?.node
      return node ? new ModuleInstance(node, this.inputsOf(call, instance), this.context) : null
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
    if (home?.packageKey !== this.node.package.key) return {}
    const module = posix.relative(`/${home.directory}`, `/${this.node.directory}`) || '.'
    return {
      paths: { module, root: '.', cwd: home.mount.absolute(home.directory) },
      files: home.mount.accessFrom(home.directory),
    }
  }
}
