import { append } from '@/lib/common/collections'
import { attributeOf, type Block, blocksOf, type Body } from '@/lib/hcl/ast'
import { referenceNames, referencesIn } from '@/lib/hcl/walk'
import { isIdentifier } from '../../address'
import { constantOf, type ModuleConfig } from '../config'
import { passedProviders, sourceIn } from './provider-references'
import { callsIn, freeReferences } from './expression-names'
import type { RecordUse } from './recorder'

/** The argument that holds the values of each kind of mock. */
const MOCKED_VALUES = new Map([
  ['mock_resource', 'defaults'],
  ['mock_data', 'defaults'],
  ['override_resource', 'values'],
  ['override_data', 'values'],
  ['override_module', 'outputs'],
])
const NOT_CHECKABLE = new Set(['local', 'module', 'path', 'terraform', 'count', 'each', 'self', 'run'])

/**
 * Records what `init` or `validate` of some release refuses in a test file, although it knows every name there.
 * @param moduleOf the module that a run tests, if it was read
 */
export function inspectTestForms(file: Body, moduleOf: (run: Block) => ModuleConfig | null, use: RecordUse): void {
  for (const provider of blocksOf(file, 'provider'))
    if (attributeOf(provider.body, 'version')) use('test-provider-version', provider.line)
  const names = new Set<string>()
  for (const {
    labels: [name = ''],
    body,
    line,
  } of blocksOf(file, 'run')) {
    if (!isIdentifier(name)) use('test-run-name', line)
    if (names.has(name)) use('test-duplicate-run', line)
    names.add(name)
    if (hasInvalidOptions(body)) use('invalid-test-run', line)
  }
  inspectMocks(file, use)
  inspectProviders(file, moduleOf, use)
}

function hasInvalidOptions(run: Body): boolean {
  const expected = attributeOf(run, 'expect_failures')
  const options = blocksOf(run, 'plan_options')[0]?.body
  const mode = attributeOf(options, 'mode')
  return (
    (!!expected && referencesIn(expected.value).some(([root = '']) => NOT_CHECKABLE.has(root))) ||
    (!!mode &&
      referenceNames(mode.value)?.[0] === 'refresh-only' &&
      constantOf(attributeOf(options, 'refresh')?.value) === false)
  )
}

function inspectMocks({ blocks }: Body, use: RecordUse): void {
  for (const { type, body } of blocks) {
    if (type === 'run' || type === 'mock_provider') inspectMocks(body, use)
    const values = attributeOf(body, MOCKED_VALUES.get(type) ?? '')
    if (!values) continue
    const { value, line } = values
    if (callsIn(value).length + freeReferences(value).length > 0) use('test-mock-expression', line)
    else if (value.kind === 'literal' || value.kind === 'tuple') use('test-mock-without-object', line)
  }
}

/** A provider block of the file must stand for the same provider in every run. */
function inspectProviders(file: Body, moduleOf: (run: Block) => ModuleConfig | null, use: RecordUse): void {
  const declared = [...blocksOf(file, 'provider'), ...blocksOf(file, 'mock_provider')].flatMap(({ labels }) => labels)
  const sources = new Map<string, string[]>()
  for (const run of blocksOf(file, 'run')) {
    const module = moduleOf(run)
    if (!module) continue
    const given = attributeOf(run.body, 'providers')?.value
    const inherited = declared
      .filter((name) => module.providers.get(name)?.source)
      .map((name) => ({ inChild: name, inParent: name }))
    for (const { inChild, inParent } of given ? passedProviders(given) : inherited)
      append(sources, inParent.split('.')[0] ?? '', sourceIn(module, inChild))
    if ([...sources.values()].some((list) => new Set(list).size > 1)) return use('test-provider-mismatch', run.line)
  }
}
