import { cached } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'
import { argumentOf, type Body } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import { constantScope } from '@/lib/hcl/functions'
import type { Scope } from '@/lib/hcl/scope'
import { concatenate, type Fault, faultsOf, memberOf, textOf, Unknown, unread, type Value } from '@/lib/hcl/values'
import { formatKey, joinAddress } from '../address'
import type { FeatureId } from '../compatibility/features'
import {
  DEFAULT_WORKSPACE,
  DEFAULT_WORKSPACE_PREFIX,
  foreignLocator,
  locatingArguments,
  type ReadTarget,
  workspaceKey,
} from '../state/location'
import type { StateRead } from '../state/summary'
import { isRemoteState } from './config'
import type { ModuleInstance } from './instance'
import { type BlockInstance, type Inputs, repeatOf } from './scope'
import { isRemote, type ModuleNode } from './tree'
import { featuresOfRead } from './uses/backend-settings'

const MAX_INSTANCES_PER_STACK = 500_000

/**
 * What `count`, `for_each` and `enabled` come to, by the block's address within its module instance:
 * a count, or the keys. A block that repeats and is absent here could not be worked out.
 */
export type Expansions = Record<string, number | string[]>

/** An instance of a git or registry module that the live repo's own code calls. */
export interface RemoteInstance {
  /** With and without instance keys. */
  address: string
  call: string
  inputs: Inputs
}

/** A fault that leaves a block's instances, the state that it reads or its source unknown. */
export interface BlockFault {
  fault: Fault
  /** The block's address, without instance keys. */
  block: string
}

/** One instance of a `terraform_remote_state` block. */
export interface SurveyedRead extends StateRead {
  module: ModuleInstance
  /** The block's address within that module. */
  name: string
  instance: BlockInstance
  /** False under a `count` or `for_each` that is not known, which may come to no instance. */
  isCertain: boolean
}

export interface Survey {
  /** The root module, with its sensitive variables unknown. */
  root: ModuleInstance
  reads: SurveyedRead[]
  /** What the `config` of a read comes to with these inputs, beyond what its module's outline shows. */
  readFeatures: { feature: FeatureId; block: string }[]
  expansions: Expansions
  /** Why a block is absent from `expansions`, by the same address. Blocks below such a call are not listed. */
  unknownExpansions: Record<string, string>
  remoteInstances: RemoteInstance[]
  faults: BlockFault[]
}

const surveyed = new WeakMap<ModuleNode, boolean>()

/** Whether anything in the tree depends on its inputs in a way that tfleet records. */
export function needsSurvey(node: ModuleNode): boolean {
  return cached(surveyed, node, () => {
    const { resources, calls } = node.config
    return (
      [...resources].some(([name, { body }]) => isRemoteState(name) || repeatOf(body)) ||
      [...calls.values()].some(({ body }) => repeatOf(body)) ||
      [...node.calls.values()].some((link) => link.node && needsSurvey(link.node)) ||
      (node.forTofu !== null && needsSurvey(node.forTofu))
    )
  })
}

/** Walks every module instance of a stack for the states that it reads and the keys that its blocks expand to. */
export function surveyModule(root: ModuleInstance): Survey {
  const survey: Survey = {
    root: root.masked(),
    reads: [],
    readFeatures: [],
    expansions: {},
    unknownExpansions: {},
    remoteInstances: [],
    faults: [],
  }
  let instanceCount = 0

  /** `address` is null below a call whose keys are unknown. Its reads still count, since it may have instances. */
  function visit(module: ModuleInstance, address: string | null, path: string, isOwnCode: boolean): void {
    const noteFaults = (name: string, value: Value | undefined): void => {
      for (const fault of faultsOf(value)) survey.faults.push({ fault, block: joinAddress(path, name) })
    }
    const expand = (name: string, body: Body): { instances: BlockInstance[]; known: boolean } => {
      const tooMany = `the stack has more than the limit of ${formatNumber(MAX_INSTANCES_PER_STACK)} instances`
      const instances =
        instanceCount > MAX_INSTANCES_PER_STACK ? unread({ message: tooMany }) : module.scope.expand(body)
      if (instances instanceof Unknown) {
        if (address !== null) {
          survey.unknownExpansions[joinAddress(address, name)] = instances.reason
          noteFaults(name, instances)
        }
        return { instances: [module.scope.anyInstance(instances)], known: false }
      }
      instanceCount += instances.length
      const repeat = repeatOf(body)
      if (repeat && address !== null) {
        survey.expansions[joinAddress(address, name)] =
          repeat === 'for_each' ? instances.map(({ key }) => String(key)) : instances.length
      }
      return { instances, known: true }
    }

    for (const [name, { body }] of module.node.config.resources) {
      if (name.startsWith('data.') && !isRemoteState(name)) continue
      const { instances, known } = expand(name, body)
      if (!isRemoteState(name)) continue
      const noted = new Set(featuresOfRead(body, constantScope()))
      for (const instance of instances) {
        // A state's location is an identifier, wherever it comes from.
        const { scope } = module.unmaskedOf(body, instance)
        const target = targetOf(body, scope, (value) => noteFaults(name, value))
        const isCertain = known && address !== null
        survey.reads.push({ block: joinAddress(path, name), target, module, name, instance, isCertain })
        for (const feature of featuresOfRead(body, scope).filter((found) => !noted.has(found))) {
          noted.add(feature)
          survey.readFeatures.push({ feature, block: joinAddress(path, name) })
        }
      }
    }
    for (const [name, { body }] of module.node.config.calls) {
      const { instances, known } = expand(`module.${name}`, body)
      const call = joinAddress(path, `module.${name}`)
      const source = module.node.calls.get(name)?.source ?? null
      const leavesRepo = isRemote(source)
      for (const argument of source ? [] : ['source', 'version']) {
        const expression = argumentOf(body, argument)
        noteFaults(`module.${name}`, expression && evaluate(expression, module.scope))
      }
      for (const instance of instances) {
        const childAddress =
          known && address !== null ? joinAddress(address, `module.${name}${formatKey(instance.key)}`) : null
        if (isOwnCode && leavesRepo && childAddress !== null) {
          survey.remoteInstances.push({ address: childAddress, call, inputs: module.inputsOf(name, instance) })
        }
        const child = module.child(name, instance)
        if (child && (needsSurvey(child.node) || (isOwnCode && !leavesRepo)))
          visit(child, childAddress, call, isOwnCode && !leavesRepo)
      }
    }
  }

  visit(survey.root, '', '', true)
  return survey
}

/** @param onUse is given each value that locates the state */
function targetOf(body: Body, scope: Scope, onUse: (value: Value | undefined) => void): ReadTarget {
  const argument = (name: string): Value | undefined => {
    const expression = argumentOf(body, name)
    return expression && evaluate(expression, scope)
  }
  const textOr = (value: Value | undefined, fallback: string | Unknown): string | Unknown => {
    onUse(value)
    return value instanceof Unknown ? value.derived(value.knownParts) : (textOf(value) ?? fallback)
  }
  const config = argument('config')
  const setting = (path: string): Value | undefined => path.split('.').reduce(memberOf, config)
  const backend = textOr(argument('backend'), 's3')
  const workspace = textOr(argument('workspace') ?? argument('environment'), DEFAULT_WORKSPACE)

  if (typeof backend === 'string' && backend !== 's3') {
    for (const name of locatingArguments(backend)) onUse(setting(name))
    const locator =
      typeof workspace === 'string' ? foreignLocator(backend, workspace, (name) => textOf(setting(name))) : null
    if (locator) return { kind: 'foreign', backend, locator }
    const pieces = locatingArguments(backend).flatMap((name) => [
      '/',
      textOr(setting(name), new Unknown(`it names no ${name}`)),
    ])
    const suffix =
      workspace === DEFAULT_WORKSPACE ? [] : [workspace instanceof Unknown ? workspace.derived() : `#${workspace}`]
    return { kind: 'foreign', backend, locator, knownParts: partsOf(concatenate([...pieces.slice(1), ...suffix])) }
  }
  const bucket = textOr(setting('bucket'), new Unknown('it names no bucket'))
  const prefix = textOr(setting('workspace_key_prefix'), DEFAULT_WORKSPACE_PREFIX)
  const key = objectKey(textOr(setting('key'), new Unknown('it names no key')), workspace, prefix)
  if (backend === 's3' && typeof bucket === 'string' && typeof key === 'string') return { kind: 's3', bucket, key }
  const reason = [key, bucket, backend].find((part) => part instanceof Unknown)?.reason ?? ''
  return { kind: 'unresolved', bucket: partsOf(bucket), key: partsOf(key), reason }
}

function partsOf(text: string | Unknown): readonly string[] {
  return text instanceof Unknown ? text.knownParts : [text]
}

/** `workspaceKey` for parts that may be unknown. */
export function objectKey(
  key: string | Unknown,
  workspace: string | Unknown,
  prefix: string | Unknown,
): string | Unknown {
  if (workspace === DEFAULT_WORKSPACE || workspace === '') return key
  // An unknown workspace may be the default one, which has no prefix.
  if (workspace instanceof Unknown) return concatenate([workspace.derived(), key])
  if (typeof key === 'string' && typeof prefix === 'string') return workspaceKey(key, workspace, prefix)
  return concatenate([prefix, `/${workspace}/`, key])
}
