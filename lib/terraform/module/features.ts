import { cached } from '@/lib/common/collections'
import { attributeOf, type Block, blocksOf, type Expression, type ExpressionOf, literalText } from '@/lib/hcl/ast'
import { referenceNames, walkAttributes } from '@/lib/hcl/walk'
import { isIdentifier } from '../address'
import type { FeatureId } from '../compatibility/features'
import { ACCEPTED_NAMES, nameOf } from '../compatibility/names'
import type { Trigger } from '../compatibility/state-reads'
import type { ModuleConfig } from './config'
import { type ModuleFile, type Position, positionIn } from './files'
import { inspectForms } from './uses/block-forms'
import { inspectLabelledNames, inspectNames } from './uses/block-names'
import { callsIn, featuresOfFunction, freeReferences, inspectReference, iteratorsIn } from './uses/expression-names'
import { laterRequirementBlocks, variablesInSources } from './uses/module-forms'
import { type FeatureUse, type RecordUse, recordUses } from './uses/recorder'
import { logicalOperationsIn, needsShortCircuit } from './uses/short-circuit'
import { usesOfWrittenFiles } from './uses/written-files'

export type { FeatureUse }

/** Code that makes a release write something into state that some readers fail on. */
export interface TriggerUse extends Position {
  trigger: Trigger
  name: string
}

export interface FileFacts {
  features: FeatureUse[]
  triggers: TriggerUse[]
  /** What it gives to `templatefile`, relative to the module, where the path is spelled out. */
  templates: string[]
  /** Its `&&` and `||`, which are judged with the local values of the whole module. */
  logic: { operation: ExpressionOf<'binary'>; line: number }[]
}

interface FileContext extends Pick<FileFacts, 'templates' | 'logic'> {
  isNative: boolean
  reservedTypes: Set<string>
}

const PROVIDER_DEFINED = new Set(['resource', 'data', 'provider'])
const ADDRESSES = new Set(['moved.from', 'moved.to', 'removed.from', 'import.to'])
/** These name a provider or an attribute in the form of a reference. */
const NOT_REFERENCES = new Set(['provider', 'providers', 'ignore_changes'])
/** An experiment admits its feature before the release that made it standard. */
const ADMITTED_BY: Partial<Record<FeatureId, FeatureId>> = {
  'syntax:variable.validation': 'experiment:variable_validation',
  'optional-attribute': 'experiment:module_variable_optional_attrs',
}

const factsByFile = new WeakMap<ModuleFile, FileFacts>()

export function factsOf(file: ModuleFile): FileFacts {
  return cached(factsByFile, file, () => {
    const { body, legacyLines } = file.hcl
    const templates: string[] = []
    const logic: FileFacts['logic'] = []
    const reservedTypes = new Set(
      blocksOf(body, 'resource')
        .filter(({ labels: [type = ''] }) => ACCEPTED_NAMES.has(nameOf('resource-type', type)))
        .map(({ labels }) => labels.join('.')),
    )
    const features = recordUses(
      (line) => positionIn(file, line),
      (use) => {
        for (const line of legacyLines) use('legacy-syntax', line)
        inspectNames('syntax', [], body, use)
        for (const block of body.blocks.flatMap(withScopedData)) {
          inspectLabelledNames(block, use)
          inspectForms(block, use)
        }
        for (const block of body.blocks)
          inspectExpressions(block, { isNative: !file.name.endsWith('.json'), reservedTypes, templates, logic }, use)
      },
    )
    const triggers = body.blocks
      .flatMap(triggersOf)
      .map(({ line, ...rest }) => ({ ...rest, ...positionIn(file, line) }))
    return { features, triggers, templates, logic }
  })
}

/** Those of its files, and those that show only in the module as a whole. */
export function featuresOfModule(config: ModuleConfig): FeatureUse[] {
  const uses = config.files.flatMap((file) => factsOf(file).features)
  const present = new Set<FeatureId | undefined>(uses.map(({ feature }) => feature))
  return [
    ...uses.filter(({ feature }) => !present.has(ADMITTED_BY[feature])),
    ...laterRequirementBlocks(config.files),
    ...variablesInSources(config),
    ...usesOfWrittenFiles(config),
    ...config.files.flatMap((file) => shortCircuitsIn(file, config)),
  ]
}

function shortCircuitsIn(file: ModuleFile, { locals }: ModuleConfig): FeatureUse[] {
  const lines = factsOf(file).logic.flatMap(({ operation, line }) => (needsShortCircuit(operation, locals) ? line : []))
  return recordUses(
    (line) => positionIn(file, line),
    (use) => {
      for (const line of new Set(lines)) use('short-circuit', line)
    },
  )
}

export function featuresOfTemplate(template: Expression, file: string): FeatureUse[] {
  return recordUses(
    (line) => ({ file, line }),
    (use) => {
      for (const { name, line } of callsIn(template)) for (const feature of featuresOfFunction(name)) use(feature, line)
      if (logicalOperationsIn(template).some((operation) => needsShortCircuit(operation))) use('short-circuit', 1)
    },
  )
}

function withScopedData(block: Block): Block[] {
  return block.type === 'check' ? [block, ...blocksOf(block.body, 'data')] : [block]
}

function inspectExpressions(
  { type, body }: Block,
  { isNative, reservedTypes, templates, logic }: FileContext,
  use: RecordUse,
): void {
  const interpolation = PROVIDER_DEFINED.has(type) ? 'interpolation-only' : 'interpolation-only-elsewhere'
  const iterators = iteratorsIn(body)
  walkAttributes(body, ({ name, value, line }) => {
    if (isNative && value.kind === 'wrapped') use(interpolation, line)
    if (name === 'type' && (type === 'variable' || type === 'output')) return
    for (const call of callsIn(value)) {
      const template = call.name === 'templatefile' && modulePathOf(call.args[0])
      if (template) templates.push(template)
      for (const feature of featuresOfFunction(call.name)) use(feature, isNative ? call.line : line)
    }
    for (const operation of logicalOperationsIn(value)) logic.push({ operation, line })
    const hasReferences =
      type === 'locals' || (type !== 'terraform' && !NOT_REFERENCES.has(name) && !ADDRESSES.has(`${type}.${name}`))
    for (const names of hasReferences ? freeReferences(value) : [])
      if (!iterators.includes(names[0] ?? '')) inspectReference(names, line, reservedTypes, use)
  })
}

/** `"file"`, or `"${path.module}/file"`. */
function modulePathOf(expression: Expression | undefined): string | null {
  if (expression?.kind !== 'template') return literalText(expression)
  const [folder, rest, ...more] = expression.parts
  const tail = literalText(rest)
  const isInModule = folder && referenceNames(folder)?.join('.') === 'path.module'
  return isInModule && tail && more.length === 0 ? `.${tail}` : null
}

function triggersOf({ type, labels, body, line }: Block): Omit<TriggerUse, 'file'>[] {
  const name = labels.join('.')
  switch (type) {
    case 'check':
      return [{ trigger: 'check', name: `check.${name}`, line }]
    case 'variable':
      return blocksOf(body, 'validation').map((block) => ({ trigger: 'var', name: `var.${name}`, line: block.line }))
    case 'module':
      return isIdentifier(name) ? [] : [{ trigger: 'unconvertible', name: `module.${name}`, line }]
    case 'resource':
    case 'data': {
      const provider = literalText(attributeOf(body, 'provider')?.value)
      return !provider || provider.split('.').every(isIdentifier) ? [] : [{ trigger: 'unconvertible', name, line }]
    }
    case 'ephemeral':
      return blocksOf(body, 'lifecycle')
        .filter((lifecycle) => lifecycle.body.blocks.some((block) => /^(pre|post)condition$/.test(block.type)))
        .map(() => ({ trigger: 'ephemeral', name: `ephemeral.${name}`, line }))
    case 'terraform':
      return blocksOf(body, 'encryption')
        .filter((encryption) => blocksOf(encryption.body, 'state').some(encrypts))
        .map((block) => ({ trigger: 'encrypted', name: 'encryption', line: block.line }))
    default:
      return []
  }
}

function encrypts(state: Block): boolean {
  const method = attributeOf(state.body, 'method')
  return !method || referenceNames(method.value)?.[1] !== 'unencrypted'
}
