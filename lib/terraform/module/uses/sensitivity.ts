import { cached } from '@/lib/common/collections'
import { attributeOf, type Body, type Expression } from '@/lib/hcl/ast'
import type { SensitivityUse } from '../../compatibility/meanings'
import { holdsSecret, isContent, sensitivePathsOf, soundsSecret } from '../../provider/sensitive-attributes'
import { type Declaration, isSensitive } from '../config'
import type { Position } from '../files'
import type { ModuleNode } from '../tree'
import { type MarkScope, marksOf, withName } from './expression-marks'
import { freeReferences, iteratorOf } from './expression-names'
import {
  causeOf,
  collectionOf,
  doubted,
  isCertain,
  joined,
  type Mark,
  type Marked,
  objectOf,
  once,
  unionOf,
  UNMARKED,
  whole,
  withMarks,
} from './marks'
import type { FeatureUse } from './recorder'

const MAX_STEPS = 500_000
const MAX_DEPTH = 400
const KNOWN_IN_VALIDATE = new Set(['path', 'terraform', 'tofu'])
const ANY_MARK = whole(doubted(['declared', 'attribute', 'conditional', 'validated-conditional']))

/** Past these limits, any value may be sensitive. */
class Limits {
  private steps = 0
  private depth = 0

  readonly run = (work: () => Marked): Marked => {
    if (++this.steps > MAX_STEPS || this.depth >= MAX_DEPTH) return ANY_MARK
    this.depth++
    const result = work()
    this.depth--
    return result
  }
}

/** The marks of the names in one call of a module, whatever the values of its inputs. */
class ModuleMarks implements MarkScope {
  private readonly known = new Map<string, Marked>()
  private readonly children = new Map<string, ModuleMarks | null>()

  constructor(
    readonly node: ModuleNode,
    private readonly inputOf: (name: string) => Marked,
    readonly limited: MarkScope['limited'],
    /** `validate` knows neither the inputs of a module nor the attributes of its resources and calls. */
    private readonly command: 'validate' | 'plan',
  ) {}

  lookup(root: string): Marked {
    return this.namespace(root === 'resource' ? [] : [root])
  }

  readonly conditionalMarks = (condition: Expression): Mark[] => {
    if (this.command === 'plan') return ['conditional']
    return this.isConstant(condition) ? [] : ['validated-conditional']
  }

  private isConstant(root: Expression): boolean {
    const expressions = new Set([root])
    for (const expression of expressions) {
      for (const [first = '', name = ''] of freeReferences(expression)) {
        const local = first === 'local' && this.node.config.locals.get(name)
        if (local) expressions.add(local)
        else if (!KNOWN_IN_VALIDATE.has(first)) return false
      }
    }
    return true
  }

  /** With `each`, if the block has `for_each`. */
  scopeOf(body: Body): MarkScope {
    const value = once(() => marksOf(attributeOf(body, 'for_each')?.value, this).member(null))
    return withName(this, 'each', () => objectOf(new Map([['value', value]])))
  }

  child(name: string): ModuleMarks | null {
    return cached(this.children, name, () => {
      const [node, call] = [this.node.calls.get(name)?.node, this.node.config.calls.get(name)]
      if (!node || !call) return null
      const inputOf = (input: string): Marked => marksOf(attributeOf(call.body, input)?.value, this.scopeOf(call.body))
      return new ModuleMarks(node, this.command === 'plan' ? inputOf : () => UNMARKED, this.limited, this.command)
    })
  }

  private namespace(path: string[]): Marked {
    if (path.length === (path[0] === 'data' ? 3 : 2)) return this.remembered(path.join('.'), () => this.named(path))
    return { ...UNMARKED, member: (name) => (name === null ? UNMARKED : this.namespace([...path, name])) }
  }

  /** A name that refers to itself, which Terraform refuses, counts as unmarked. */
  private remembered(key: string, compute: () => Marked): Marked {
    const known = this.known.get(key)
    if (known) return known
    this.known.set(key, UNMARKED)
    const computed = compute()
    let isInProgress = false
    const all = once(() => {
      isInProgress = true
      const marks = computed.all()
      isInProgress = false
      return marks
    })
    const marked: Marked = {
      own: computed.own,
      member: (name) => this.limited(() => computed.member(name)),
      all: () => (isInProgress ? [] : this.limited(() => whole(all())).own),
    }
    this.known.set(key, computed === UNMARKED ? computed : marked)
    return this.known.get(key) ?? marked
  }

  private named(path: string[]): Marked {
    const { variables, locals, calls, resources } = this.node.config
    const [root, name = ''] = path
    if (root === 'local') return marksOf(locals.get(name), this)
    if (root === 'var') return withMarks(this.inputOf(name), declaredMarks(variables.get(name)))
    const block = root === 'module' ? calls.get(name) : resources.get(path.join('.'))
    if (!block || this.command === 'validate') return UNMARKED
    const instance = root === 'module' ? (this.child(name)?.outputs() ?? UNMARKED) : this.resource(path, block.body)
    const isRepeated = attributeOf(block.body, 'count') ?? attributeOf(block.body, 'for_each')
    return isRepeated ? collectionOf(() => instance) : instance
  }

  private outputs(): Marked {
    const members = [...this.node.config.outputs].map(([name, output]) => {
      const marks = (): Marked =>
        withMarks(marksOf(attributeOf(output.body, 'value')?.value, this), declaredMarks(output))
      return [name, () => this.remembered(`output ${name}`, marks)] as const
    })
    return objectOf(new Map(members))
  }

  /** An attribute has the marks of its provider, and those of the argument that sets it. */
  private resource(path: string[], body: Body): Marked {
    const scope = this.scopeOf(body)
    const given = body.attributes
      .filter(({ name }) => !['count', 'for_each', 'provider', 'depends_on'].includes(name))
      .map(({ name, value }) => [name, once(() => marksOf(value, scope))] as const)
    const type = path.slice(0, -1).join('.')
    const paths = sensitivePathsOf(type)
    return unionOf([objectOf(new Map(given)), paths ? markedAt(paths) : markedByName(type)])
  }
}

const POSSIBLY_MARKED = whole(['possibly-attribute'])
const MARKED_BY_NAME: Marked = {
  ...UNMARKED,
  member: (name) => (name && soundsSecret(name) ? POSSIBLY_MARKED : MARKED_BY_NAME),
}

function markedByName(type: string): Marked {
  if (!holdsSecret(type)) return MARKED_BY_NAME
  return {
    own: [],
    member: (name) => (name && isContent(name) ? POSSIBLY_MARKED : MARKED_BY_NAME.member(name)),
    all: POSSIBLY_MARKED.all,
  }
}

function markedAt(paths: string[][]): Marked {
  if (paths.length === 0) return UNMARKED
  if (paths.some((path) => path.length === 0)) return whole(['attribute'])
  const value: Marked = {
    own: [],
    member: (name) =>
      name === null || /^\d+$/.test(name)
        ? value
        : markedAt(paths.filter(([first]) => first === name).map((path) => path.slice(1))),
    // A nested block may be absent.
    all: () => [paths.some((path) => path.length === 1) ? 'attribute' : 'possibly-attribute'],
  }
  return value
}

function declaredMarks(declaration: Declaration | undefined): Mark[] {
  return declaration && isSensitive(declaration.body) ? ['declared'] : []
}

function usesOf(marks: readonly Mark[], use: SensitivityUse, { file, line }: Position): FeatureUse[] {
  return marks
    .filter((mark) => isCertain(mark) || !marks.includes(causeOf(mark)))
    .map((mark) => ({
      feature: `${isCertain(mark) ? '' : 'possibly-'}sensitive-${causeOf(mark)}-in-${use}`,
      file,
      line,
    }))
}

/** The `for_each` of a block, or those of the `dynamic` blocks inside it. */
type ForEachMarks = (module: ModuleMarks, body: Body) => readonly Mark[]

const ofBlock: ForEachMarks = (module, body) => marksOf(attributeOf(body, 'for_each')?.value, module).own
const ofDynamicBlocks: ForEachMarks = (module, body) => dynamicMarks(body, module.scopeOf(body))

function dynamicMarks({ blocks }: Body, scope: MarkScope): Mark[] {
  return joined(
    ...blocks.map((block) => {
      if (block.type !== 'dynamic') return dynamicMarks(block.body, scope)
      const collection = marksOf(attributeOf(block.body, 'for_each')?.value, scope)
      const iterator = objectOf(new Map([['value', () => collection.member(null)]]))
      const inner = withName(scope, iteratorOf(block), () => iterator)
      return joined(collection.own, dynamicMarks(block.body, inner))
    }),
  )
}

/** The marks of each resource and call in a module, where a call stands for all that lies below it. */
function marksByBlock(module: ModuleMarks, marksIn: ForEachMarks): [Declaration, Mark[]][] {
  const { resources, calls } = module.node.config
  const own = ({ body }: Declaration): Mark[] => [...marksIn(module, body)]
  const below = (name: string): Mark[][] => {
    const child = module.child(name)
    return child ? marksByBlock(child, marksIn).map(([, marks]) => marks) : []
  }
  return [
    ...[...resources.values()].map((resource): [Declaration, Mark[]] => [resource, own(resource)]),
    ...[...calls].map(([name, call]): [Declaration, Mark[]] => [call, joined(own(call), ...below(name))]),
  ].filter(([, marks]) => marks.length > 0)
}

function usesIn(root: ModuleNode, command: 'validate' | 'plan'): FeatureUse[] {
  const module = new ModuleMarks(root, () => UNMARKED, new Limits().run, command)
  const plainOutputs = [...root.config.outputs.values()].filter(({ body }) => !isSensitive(body))
  return [
    ...plainOutputs.flatMap((output) =>
      usesOf(marksOf(attributeOf(output.body, 'value')?.value, module).all(), 'output', output),
    ),
    ...marksByBlock(module, ofBlock).flatMap(([block, marks]) => usesOf(marks, 'for-each', block)),
    ...marksByBlock(module, ofDynamicBlocks).flatMap(([block, marks]) => usesOf(marks, 'dynamic', block)),
  ]
}

/** Sensitive values that reach a plain output of the root module, or a `for_each` anywhere. Positions are the root's. */
export function refusedSensitiveValues(root: ModuleNode): FeatureUse[] {
  const planned = usesIn(root, 'plan')
  if (!planned.some(({ feature }) => feature.includes('-conditional-'))) return planned
  const validated = usesIn(root, 'validate').filter(({ feature }) => feature.includes('-validated-'))
  // What the earlier releases already refuse is not reported a second time for the later ones.
  const keyOf = ({ feature, file, line }: FeatureUse): string => `${feature.replace('validated-', '')} ${file}:${line}`
  const reported = new Set(validated.map(keyOf))
  return [...validated, ...planned.filter((use) => !reported.has(keyOf(use)))]
}
