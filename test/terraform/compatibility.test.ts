import { describe, expect, test } from 'vitest'
import { bodyAsObject } from '@/lib/hcl/ast'
import { featureStatus } from '@/lib/terraform/compatibility/features'
import { newestKnown, parseRelease, parseTargetRelease } from '@/lib/terraform/compatibility/releases'
import { checkRequiredVersion } from '@/lib/terraform/compatibility/required-version'
import {
  describeReleases,
  READ_RULES,
  readFailure,
  smallestReader,
  stateWrittenWith,
} from '@/lib/terraform/compatibility/state-reads'
import { constantOf } from '@/lib/terraform/module/config'
import { featuresOfSettings } from '@/lib/terraform/module/uses/backend-settings'
import { readState } from '@/lib/terraform/state/read-state'
import { describeState } from '@/lib/terraform/state/summary'
import { formatRelease } from '@/lib/terraform/version'
import { fixtureText, loadModule, outlineOf } from '../support/modules'

const recording = (name) => JSON.parse(fixtureText(`compatibility/${name}.json`))
const outlinesIn = (tree) => [
  tree.outline,
  ...[...tree.children.values()].flatMap((child) => (child ? outlinesIn(child) : [])),
]
const eachTool = (results, answer) =>
  Object.fromEntries(Object.keys(results).map((tool) => [tool, answer(parseRelease(tool))]))

test.each(recording('constraints').constraints)('required_version = $constraint', ({ constraint, results }) => {
  expect(eachTool(results, (binary) => checkRequiredVersion(constraint, binary))).toEqual(results)
})

test('OpenTofu 1.12 honours required_version in .tofu files only', () => {
  const check = (file) => checkRequiredVersion('< 1.0', parseRelease('tofu-1.12'), file)
  expect([check('main.tf'), check('main.tofu')]).toEqual(['satisfied', 'unsatisfied'])
})

describe('remote state reads', () => {
  const { features, states, reads } = recording('remote-state-reads')

  function recordedTraits(file) {
    const reading = readState(file, Buffer.from(fixtureText(file)))
    return reading.reason === 'encrypted'
      ? { format: 4, writtenBy: null, triggers: ['encrypted'] }
      : describeState(reading.summary)
  }

  test('the recording is whole', () => {
    expect([states.length, reads.length]).toEqual([108, 108 * 15])
  })

  test.each(states)('every reader of $file', ({ file, writer, feature }) => {
    const rows = reads.filter((row) => row.writer === writer && row.feature === feature)
    expect(rows).toHaveLength(15)
    for (const { reader, ok, cause } of rows) {
      const binary = parseRelease(reader)
      const rule = readFailure(binary, recordedTraits(file))
      // The recorded readers had no key. tfleet takes an OpenTofu reader of encrypted state to have it.
      const lackedKey = feature === 'encrypted' && binary.tool === 'opentofu'
      expect(rule === null, reader).toBe(ok || lackedKey)
      if (rule && cause) expect(READ_RULES[rule].error, reader).toBe(cause)
    }
  })

  test.each(states)('the code predicts $file', ({ file, writer, feature }) => {
    const binary = parseRelease(writer)
    const outlines = outlinesIn(outlineOf(features.find(({ id }) => id === feature).files, binary.tool))
    const predicted = stateWrittenWith(
      binary,
      outlines.flatMap(({ triggers }) => triggers.map(({ trigger }) => trigger)),
    )
    expect(predicted).toEqual({ ...recordedTraits(file), writtenBy: binary.version })
  })

  test.each([
    ['0.11.13', '0.12.0', [], 'state-format', '0.11.14'],
    ['0.12.29', '0.12.30', [], 'newer-version', '0.12.30'],
    ['0.13.5', '1.9.8', [], 'newer-version', '0.13.6'],
    ['1.4.6', '1.5.0', ['check'], 'check-results', '1.4.7'],
    ['1.5.6', '1.6.1', ['var'], 'validation-results', '1.5.7'],
    ['1.5.7', '1.10.0', ['ephemeral'], 'ephemeral-results', '1.10.0'],
    ['1.9.8', 'tofu-1.9.1', ['encrypted'], 'encryption', 'tofu-1.7.0'],
  ])('%s cannot read what %s writes from %j', (reader, writer, triggers, rule, fix) => {
    const state = stateWrittenWith(parseRelease(writer), triggers)
    expect(readFailure(parseRelease(reader), state)).toBe(rule)
    expect(formatRelease(smallestReader(parseRelease(reader), state))).toBe(fix)
  })

  test('validations lock out three ranges, but not when 1.6.2 to 1.6.6 writes', () => {
    const lockedOut = (writer) =>
      describeReleases(
        (reader) => readFailure(reader, stateWrittenWith(parseRelease(writer), ['var'])) === 'validation-results',
      )
    expect(lockedOut('1.7.0')).toEqual(['1.3.0–1.3.9', '1.4.0–1.4.6', '1.5.0–1.5.6'])
    expect([lockedOut('1.6.2'), lockedOut('1.6.6')]).toEqual([[], []])
  })

  test('`terraform output` is stricter than a remote state read', () => {
    const [reader, state] = [parseRelease('0.13.7'), stateWrittenWith(parseRelease('1.5.7'), [])]
    expect([readFailure(reader, state), readFailure(reader, state, 'output')]).toEqual([null, 'newer-version'])
  })
})

describe('language features', () => {
  /** The rows that no feature covers, by their message. */
  const LEFT_OUT = [
    // 0.11 fails on the syntax of 0.12 before it gets to any feature.
    /^Error parsing/,
    // A fault in the sample that every release with `sensitive` rejects, so no upgrade brings it on.
    /^Output refers to sensitive values$/,
    // A remark on the sample's choice of method, not on the encryption block.
    /^Unencrypted method configured$/,
  ]

  function statusOf(files, binary) {
    const { backend } = loadModule(files).config
    const used = [
      ...outlinesIn(outlineOf(files, binary.tool)).flatMap(({ features }) => features.map(({ feature }) => feature)),
      ...(backend ? featuresOfSettings(backend.type, [constantOf(bodyAsObject(backend.body))]) : []),
    ]
    const statuses = used.map((feature) => featureStatus(feature, binary))
    return ['error', 'warning'].find((status) => statuses.includes(status)) ?? 'accepted'
  }

  test.each(recording('language-features').features)('$id', ({ files, results }) => {
    const rows = Object.entries(results).filter(
      ([, { message = '' }]) => !LEFT_OUT.some((pattern) => pattern.test(message)),
    )
    const expected = Object.fromEntries(rows.map(([tool, { status }]) => [tool, status]))
    expect(eachTool(expected, (binary) => statusOf(files, binary))).toEqual(expected)
  })
})

describe('targets', () => {
  test.each([
    ['1.9', '1.9.8'],
    ['1.10', '1.10.5'],
    [' v1.5.7 ', '1.5.7'],
    ['tofu-1.9', 'tofu-1.9.4'],
    ['opentofu-1.9.1', 'tofu-1.9.1'],
    ['1.30', '1.30.0'],
    ['latest', formatRelease(newestKnown('terraform'))],
    ['tofu-latest', formatRelease(newestKnown('opentofu'))],
  ])('%j is %s', (text, expected) => {
    expect(formatRelease(parseTargetRelease(text))).toBe(expected)
  })

  test.each(['', '1', 'newest', '1.x', '~> 1.5', '1.2.3.4', '0.10.8', '0.16', 'tofu-1.5'])('%j is refused', (text) => {
    expect(() => parseTargetRelease(text)).toThrow(/is not a version|cannot be a target/)
  })
})
