import { attributeOf, type Block, blocksOf, type Body, type Expression, literalText } from '@/lib/hcl/ast'
import { constantScope } from '@/lib/hcl/functions'
import { memberOf, textOf } from '@/lib/hcl/values'
import { referenceNames, walkAttributes, walkExpression } from '@/lib/hcl/walk'
import { addressOf, isIdentifier } from '../../address'
import type { FeatureId } from '../../compatibility/features'
import { constantOf } from '../config'
import { featuresOfRead } from './backend-settings'
import { providerReference } from './provider-references'
import { callsIn, freeReferences } from './expression-names'
import type { RecordUse } from './recorder'

const DESTROY_TIME_NAMES = new Set([
  'self',
  'count',
  'each',
  'path',
  'terraform',
  'tofu',
  'destroy',
  'continue',
  'fail',
])
const RESERVED_IN_ADDRESS = new Set([
  'count',
  'each',
  'local',
  'path',
  'self',
  'terraform',
  'var',
  'template',
  'lazy',
  'arg',
])
const PROVIDER_NAME = /^[\p{Ll}\p{Lo}\d]+(-[\p{Ll}\p{Lo}\d]+)*$/u
const NAMED_BLOCKS = new Set(['resource', 'data', 'module', 'variable', 'output'])
/** Only a provider's schema tells a map from a block. These are the maps known without one. */
const MAP_ARGUMENTS =
  /^(null_resource\.triggers|terraform_remote_state\.(config|defaults)|template_file\.vars|aws_\w+\.tags)$/

/** Records the ways in which a top-level block is written that some release rejects. */
export function inspectForms(block: Block, use: RecordUse): void {
  const { type, labels, body, line } = block
  const alias = type === 'provider' ? literalText(attributeOf(body, 'alias')?.value) : null
  const name = NAMED_BLOCKS.has(type) ? labels.at(-1) : alias
  if (name && !isIdentifier(name)) use('invalid-name', line)
  if (providerNamesIn(block).some((one) => !PROVIDER_NAME.test(one))) use('invalid-provider-name', line)
  inspectQuotedReferences(body, use)
  if (type === 'terraform') inspectRequirements(body, use)
  else if (type === 'variable') inspectVariable(block, use)
  else if (type === 'import') inspectImport(body, use)
  else if (type === 'resource' || type === 'data' || type === 'ephemeral') inspectResource(block, use)
  else if (type === 'module')
    for (const argument of ['source', 'version']) requireLiteral(body, argument, 'module-source-expression', use)
  if (type === 'variable' || type === 'output') inspectType(body, use)
  const deprecation = type === 'variable' || type === 'output' ? attributeOf(body, 'deprecated') : undefined
  if (deprecation && literalText(deprecation.value)?.trim() === '') use('empty-deprecation', deprecation.line)
  if (type === 'removed' && blocksOf(body, 'lifecycle').length === 0) use('removed-without-lifecycle', line)
  if (type === 'moved' || type === 'import' || type === 'removed') inspectAddresses(body, use)
  if (type === 'resource' || type === 'removed') inspectConnections(body, use)
  for (const nested of body.blocks) if (isMapAsBlock(type, nested.type)) use('map-as-block', nested.line)
}

/** For the blocks that Terraform itself defines. A resource's depend on its provider. */
function isMapAsBlock(parent: string, name: string): boolean {
  if (parent === 'module') return name !== 'lifecycle' && name !== '_'
  return (
    parent === 'locals' || (parent === 'variable' && name === 'default') || (parent === 'output' && name === 'value')
  )
}

/** The local names of the providers that a block declares, or refers to, or implies by its type. */
function providerNamesIn({ type, labels: [label = ''], body }: Block): string[] {
  if (type === 'provider') return [label]
  if (type === 'terraform')
    return blocksOf(body, 'required_providers').flatMap((block) => block.body.attributes.map(({ name }) => name))
  if (type !== 'resource' && type !== 'data') return []
  const given = attributeOf(body, 'provider')
  return given ? (providerReference(given.value)?.split('.', 1) ?? []) : label.toLowerCase().split('_', 1)
}

function inspectQuotedReferences({ attributes }: Body, use: RecordUse): void {
  for (const { name, value, line } of attributes) {
    if ((name !== 'depends_on' && name !== 'ignore_changes') || value.kind !== 'tuple') continue
    const quoted = value.items.map(literalText).filter((item) => item !== null)
    if (quoted.length > 0) use(quoted.includes('*') ? 'ignore-changes-star' : 'quoted-reference', line)
  }
}

function requireLiteral(body: Body, name: string, feature: FeatureId, use: RecordUse): void {
  const attribute = attributeOf(body, name)
  const isConstant = (value: Expression): boolean => value.kind === 'literal' || literalText(value) !== null
  if (attribute && !isConstant(attribute.value)) use(feature, attribute.line)
}

function objectKeys(expression: Expression | undefined): string[] {
  return expression?.kind === 'object' ? expression.items.flatMap(({ key }) => literalText(key) ?? []) : []
}

function inspectRequirements(settings: Body, use: RecordUse): void {
  for (const { value, line } of blocksOf(settings, 'required_providers').flatMap(({ body }) => body.attributes)) {
    if (value.kind === 'object') use('provider-source', line)
    if (objectKeys(value).includes('configuration_aliases')) use('configuration-aliases', line)
    if (/(^|\/)terraform-[^/]*$/.test(textOf(memberOf(constantOf(value), 'source')) ?? ''))
      use('provider-source-prefix', line)
  }
  for (const { value, line } of blocksOf(settings, 'provider_meta').flatMap(({ body }) => body.attributes))
    if (needsScope(value)) use('provider-meta-expression', line)
}

function inspectType(body: Body, use: RecordUse): void {
  const type = attributeOf(body, 'type')
  if (!type) return
  if (literalText(type.value) !== null) use('quoted-type', type.line)
  for (const { name, args } of callsIn(type.value)) {
    if (name === 'optional') use('optional-attribute', type.line)
    const attributes = name === 'object' ? objectKeys(args[0]) : []
    if (new Set(attributes).size < attributes.length) use('duplicate-type-attribute', type.line)
  }
}

function inspectVariable({ labels: [name], body }: Block, use: RecordUse): void {
  for (const validation of blocksOf(body, 'validation')) {
    const message = literalText(attributeOf(validation.body, 'error_message')?.value)?.trim()
    if (!message || !/^\P{Ll}/u.test(message) || !/[.?!]$/.test(message)) use('validation-message', validation.line)
    const references = validation.body.attributes.flatMap(({ value }) => freeReferences(value))
    if (references.some(([root, member]) => root !== 'var' || member !== name))
      use('validation-reference', validation.line)
  }
}

function inspectImport(body: Body, use: RecordUse): void {
  requireLiteral(body, 'id', 'import-id-expression', use)
  for (const { name, value, line } of body.attributes) {
    const hasComputedKey = name === 'to' && !addressOf(value) && referenceNames(value) !== null
    if (hasComputedKey && !attributeOf(body, 'for_each')) use('import-key-expression', line)
    if (callsIn(value).some((call) => call.name.startsWith('provider::'))) use('import-provider-function', line)
  }
}

function inspectAddresses({ attributes }: Body, use: RecordUse): void {
  for (const { name, value, line } of attributes) {
    const names = name === 'from' || name === 'to' ? (referenceNames(value) ?? []) : []
    while (names[0] === 'module') names.splice(0, 2)
    if (names[0] === 'resource' && names.length > 2) use('address-with-resource-prefix', line)
    if (RESERVED_IN_ADDRESS.has(names[0] ?? '')) use('address-with-reserved-type', line)
  }
}

function inspectResource({ type: mode, labels: [type], body, line }: Block, use: RecordUse): void {
  if (type === 'terraform_remote_state') for (const feature of featuresOfRead(body, constantScope())) use(feature, line)
  if (mode === 'resource') inspectWriteOnly(body, use)
  for (const nested of body.blocks) {
    if (MAP_ARGUMENTS.test(`${type}.${nested.type}`)) use('map-as-block', nested.line)
    if (nested.type === 'provisioner') inspectProvisioner(nested.body, blocksOf(body, 'connection'), use)
    if (nested.type === 'lifecycle') inspectLifecycle(nested.body, use)
  }
}

function inspectLifecycle(body: Body, use: RecordUse): void {
  inspectQuotedReferences(body, use)
  const protection = attributeOf(body, 'prevent_destroy')
  if (protection && needsScope(protection.value)) use('prevent-destroy-expression', protection.line)
}

function needsScope(expression: Expression): boolean {
  return callsIn(expression).length + freeReferences(expression).length > 0
}

/** Only a provider's schema says which arguments are write-only, but by convention their names end in `_wo`. */
function inspectWriteOnly(resource: Body, use: RecordUse): void {
  walkAttributes(resource, ({ name, value, line }) => {
    if (name.endsWith('_wo') && !(value.kind === 'literal' && value.value === null)) use('write-only-argument', line)
  })
}

function inspectConnections({ blocks }: Body, use: RecordUse): void {
  for (const { type, body } of blocks) {
    if (type === 'provisioner') inspectConnections(body, use)
    const protocol = type === 'connection' ? attributeOf(body, 'type') : undefined
    if (protocol)
      walkExpression(protocol.value, (part) => {
        if (part.kind === 'literal' && part.value === 'winrm') use('winrm', protocol.line)
      })
  }
}

function inspectProvisioner(body: Body, connections: Block[], use: RecordUse): void {
  const when = attributeOf(body, 'when')?.value
  if (!when || (literalText(when) ?? referenceNames(when)?.[0]) !== 'destroy') return
  walkAttributes({ attributes: body.attributes, blocks: [...body.blocks, ...connections] }, (attribute) => {
    const isForbidden = ([root = '', member]: string[]): boolean =>
      !DESTROY_TIME_NAMES.has(root) || (root === 'each' && member !== 'key')
    if (freeReferences(attribute.value).some(isForbidden)) use('destroy-provisioner-reference', attribute.line)
  })
}
