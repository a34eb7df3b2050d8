import { cached } from '@/lib/common/collections'
import { argumentOf, attributeOf, type Block, blocksOf, type Body, type Expression, literalText } from '@/lib/hcl/ast'
import { referenceNames, referencesIn, walkAttributes, walkExpression } from '@/lib/hcl/walk'
import { type FeatureId, isFeatureId } from '../compatibility/features'
import type { Trigger } from '../compatibility/state-reads'
import { type ModuleFile, type Position, positionIn } from './files'

export interface FeatureUse extends Position {
  feature: FeatureId
}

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
}

interface Recorder {
  use(feature: string, line: number): void
  trigger(trigger: Trigger, name: string, line: number): void
  template(path: string): void
}

const USES_KEPT_PER_FILE = 10
const BLOCK_FEATURES = new Set(['moved', 'removed', 'check', 'import', 'ephemeral', 'action'])
const PROVIDER_DEFINED = new Set(['resource', 'data', 'provider'])
const VENDOR_PROVISIONERS = new Set(['chef', 'habitat', 'puppet', 'salt-masterless'])
const DESTROY_TIME_NAMES = new Set(['self', 'count', 'each', 'path', 'terraform', 'destroy', 'continue', 'fail'])
/** Arguments whose mere presence is a feature, by block type. */
const ARGUMENT_FEATURES = new Map<string, Record<string, FeatureId>>([
  [
    'variable',
    {
      sensitive: 'variable-sensitive',
      nullable: 'variable-nullable',
      ephemeral: 'ephemeral',
      deprecated: 'deprecated-value',
    },
  ],
  ['output', { type: 'output-type', ephemeral: 'ephemeral', deprecated: 'deprecated-value' }],
  ['module', { count: 'module-repetition', for_each: 'module-repetition', depends_on: 'module-repetition' }],
  ['provider', { version: 'provider-version', for_each: 'provider-for-each' }],
  ['import', { for_each: 'import-for-each', identity: 'import-identity' }],
  ['resource', { for_each: 'resource-for-each' }],
  ['data', { for_each: 'resource-for-each' }],
  ['lifecycle', { replace_triggered_by: 'replace-triggered-by', enabled: 'lifecycle-enabled' }],
])
/** Only a provider's schema tells a map from a block. These are the maps known without one. */
const MAP_ARGUMENTS =
  /^(null_resource\.triggers|terraform_remote_state\.(config|defaults)|template_file\.vars|aws_\w+\.tags)$/

const factsByFile = new WeakMap<ModuleFile, FileFacts>()

export function factsOf(file: ModuleFile): FileFacts {
  return cached(factsByFile, file, () => {
    const facts: FileFacts = { features: [], triggers: [], templates: [] }
    const counts = new Map<string, number>()
    const record: Recorder = {
      use(feature, line) {
        const count = counts.get(feature) ?? 0
        if (!isFeatureId(feature) || count >= USES_KEPT_PER_FILE) return
        counts.set(feature, count + 1)
        facts.features.push({ feature, ...positionIn(file, line) })
      },
      trigger: (trigger, name, line) => facts.triggers.push({ trigger, name, ...positionIn(file, line) }),
      template: (path) => facts.templates.push(path),
    }
    for (const line of file.hcl.legacyLines) record.use('legacy-syntax', line)
    for (const block of file.hcl.body.blocks) inspectBlock(block, record, !file.name.endsWith('.json'))
    return facts
  })
}

/** The features of a backend's type and arguments. `terraform_remote_state` takes the same ones. */
export function backendFeatures(type: string, argumentNames: Iterable<string>): FeatureId[] {
  return [`backend-${type}`, ...[...argumentNames].map((name) => `${type}-${name}`)].filter(isFeatureId)
}

function inspectBlock(block: Block, record: Recorder, isNative: boolean): void {
  const { type, body, line } = block
  if (BLOCK_FEATURES.has(type)) record.use(type, line)
  inspectArguments(block, record)
  const interpolation = PROVIDER_DEFINED.has(type) ? 'interpolation-only' : 'interpolation-only-elsewhere'
  walkAttributes(body, ({ name, value, line: attributeLine }) => {
    if (isNative && value.kind === 'wrapped') record.use(interpolation, attributeLine)
    const isType = name === 'type' && (type === 'variable' || type === 'output')
    walkExpression(value, (expression) => {
      if (expression.kind !== 'call') return
      const template = expression.name === 'templatefile' && modulePathOf(expression.args[0])
      if (template) record.template(template)
      const at = isNative ? expression.line : attributeLine
      if (!isType) record.use(functionFeature(expression.name), at)
      else if (expression.name === 'optional') record.use('optional-attribute', at)
    })
  })
  if (type === 'terraform') inspectSettings(body, record)
  else if (type === 'variable') inspectVariable(block, record)
  else if (type === 'check') record.trigger('check', `check.${block.labels.join('.')}`, line)
  else if (type === 'removed')
    record.use(blocksOf(body, 'lifecycle').length > 0 ? 'removed-lifecycle' : 'removed-without-lifecycle', line)
  else if (type === 'import') requireLiteral(body, 'id', 'import-id-expression', record)
  else if (type === 'resource' || type === 'data' || type === 'ephemeral') inspectResource(block, record)
  else if (type === 'module') {
    requireLiteral(body, 'source', 'module-source-expression', record)
    for (const lifecycle of blocksOf(body, 'lifecycle')) inspectArguments(lifecycle, record)
  }
  for (const nested of body.blocks) if (isMapAsBlock(type, nested.type)) record.use('map-as-block', nested.line)
}

/** For the blocks that Terraform itself defines. A resource's depend on its provider. */
function isMapAsBlock(parent: string, name: string): boolean {
  if (parent === 'module') return name !== 'lifecycle' && name !== '_'
  return (
    parent === 'locals' || (parent === 'variable' && name === 'default') || (parent === 'output' && name === 'value')
  )
}

/** `"file"`, or `"${path.module}/file"`. */
function modulePathOf(expression: Expression | undefined): string | null {
  if (expression?.kind !== 'template') return literalText(expression)
  const [folder, rest, ...more] = expression.parts
  const tail = literalText(rest)
  const isInModule = folder && referenceNames(folder)?.join('.') === 'path.module'
  return isInModule && tail && more.length === 0 ? `.${tail}` : null
}

export function functionFeaturesIn(template: Expression, file: string): FeatureUse[] {
  const uses: FeatureUse[] = []
  walkExpression(template, (expression) => {
    if (expression.kind !== 'call') return
    const feature = functionFeature(expression.name)
    if (isFeatureId(feature) && uses.filter((use) => use.feature === feature).length < USES_KEPT_PER_FILE)
      uses.push({ feature, file, line: expression.line })
  })
  return uses
}

function functionFeature(name: string): string {
  if (name.startsWith('provider::terraform::')) return 'builtin-provider-function'
  return name.startsWith('provider::') ? 'provider-function' : `function-${name}`
}

function inspectArguments({ type, body }: Block, record: Recorder): void {
  const features = ARGUMENT_FEATURES.get(type) ?? {}
  for (const { name, value, line } of body.attributes) {
    if (Object.hasOwn(features, name)) record.use(features[name] ?? '', line)
    if ((name !== 'depends_on' && name !== 'ignore_changes') || value.kind !== 'tuple') continue
    const quoted = value.items.map(literalText).filter((item) => item !== null)
    if (quoted.length > 0) record.use(quoted.includes('*') ? 'ignore-changes-star' : 'quoted-reference', line)
  }
  for (const nested of body.blocks) if (isCondition(nested)) record.use('condition', nested.line)
}

function isCondition({ type }: Block): boolean {
  return type === 'precondition' || type === 'postcondition'
}

function requireLiteral(body: Body, name: string, feature: FeatureId, record: Recorder): void {
  const attribute = attributeOf(body, name)
  if (attribute && attribute.value.kind !== 'literal') record.use(feature, attribute.line)
}

function objectKeys(expression: Expression | undefined): string[] {
  return expression?.kind === 'object' ? expression.items.flatMap(({ key }) => literalText(key) ?? []) : []
}

function inspectSettings(settings: Body, record: Recorder): void {
  const experiments = attributeOf(settings, 'experiments')
  for (const [name] of experiments ? referencesIn(experiments.value) : []) {
    if (name === 'variable_validation') record.use('experiment-validation', experiments?.line ?? 1)
    if (name === 'module_variable_optional_attrs') record.use('experiment-optional', experiments?.line ?? 1)
  }
  for (const { type, body, line } of settings.blocks) {
    if (type === 'cloud' || type === 'encryption') record.use(type, line)
    if (type === 'encryption' && blocksOf(body, 'state').some(encrypts)) record.trigger('encrypted', 'encryption', line)
    for (const requirement of type === 'required_providers' ? body.attributes : []) {
      if (requirement.value.kind === 'object') record.use('provider-source', requirement.line)
      if (objectKeys(requirement.value).includes('configuration_aliases'))
        record.use('configuration-aliases', requirement.line)
    }
  }
}

function encrypts(state: Block): boolean {
  const method = attributeOf(state.body, 'method')
  return !method || referenceNames(method.value)?.[1] !== 'unencrypted'
}

function inspectVariable({ labels: [name], body }: Block, record: Recorder): void {
  const type = attributeOf(body, 'type')
  if (type && literalText(type.value) !== null) record.use('quoted-type', type.line)
  for (const validation of blocksOf(body, 'validation')) {
    record.use('variable-validation', validation.line)
    record.trigger('var', `var.${name}`, validation.line)
    const message = literalText(attributeOf(validation.body, 'error_message')?.value)?.trim()
    if (!message || !/^\P{Ll}/u.test(message) || !/[.?!]$/.test(message))
      record.use('validation-message', validation.line)
    const references = validation.body.attributes.flatMap(({ value }) => freeReferences(value))
    if (references.some(([root, member]) => root !== 'var' || member !== name))
      record.use('validation-reference', validation.line)
  }
}

/** References other than to the names that `for` introduces. */
function freeReferences(expression: Expression): string[][] {
  const bound = new Set<string | null | undefined>()
  walkExpression(expression, (inner) => {
    if ('clause' in inner) bound.add(inner.clause.keyName).add(inner.clause.valueName)
  })
  return referencesIn(expression).filter(([root]) => !bound.has(root))
}

function inspectResource({ type: mode, labels, body, line }: Block, record: Recorder): void {
  const [type] = labels
  if (type === 'terraform_data') record.use('terraform-data', line)
  if (type === 'terraform_remote_state') {
    const backend = literalText(attributeOf(body, 'backend')?.value) ?? ''
    for (const feature of backendFeatures(backend, objectKeys(argumentOf(body, 'config')))) record.use(feature, line)
  }
  for (const nested of body.blocks) {
    if (MAP_ARGUMENTS.test(`${type}.${nested.type}`)) record.use('map-as-block', nested.line)
    if (nested.type === 'provisioner') inspectProvisioner(nested, blocksOf(body, 'connection'), record)
    if (nested.type !== 'lifecycle') continue
    inspectArguments(nested, record)
    if (mode === 'ephemeral' && nested.body.blocks.some(isCondition))
      record.trigger('ephemeral', `ephemeral.${labels.join('.')}`, line)
  }
}

function inspectProvisioner({ labels: [name = ''], body, line }: Block, connections: Block[], record: Recorder): void {
  if (VENDOR_PROVISIONERS.has(name)) record.use('vendor-provisioner', line)
  const when = attributeOf(body, 'when')?.value
  if (!when || (literalText(when) ?? referenceNames(when)?.[0]) !== 'destroy') return
  walkAttributes({ attributes: body.attributes, blocks: [...body.blocks, ...connections] }, (attribute) => {
    const isForbidden = ([root = '', member]: string[]): boolean =>
      !DESTROY_TIME_NAMES.has(root) || (root === 'each' && member !== 'key')
    if (freeReferences(attribute.value).some(isForbidden)) record.use('destroy-provisioner-reference', attribute.line)
  })
}
