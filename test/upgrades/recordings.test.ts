import { describe, expect, it } from 'vitest'
import { brokenReads } from '@/lib/analysis/hazards'
import { unique } from '@/lib/common/collections'
import { parseRelease } from '@/lib/terraform/compatibility/releases'
import { formatRelease } from '@/lib/terraform/version'
import { binaryTarget } from '@/lib/upgrades/binary/target'
import type { Assessment } from '@/lib/upgrades/target'
import { fixtureText } from '../support/modules'
import { assessStacks, backendOf, remoteState, requires, scanStacks, severitiesOf, unitOf } from '../support/readiness'

// test/terraform checks the tables against the recordings. This checks that the verdicts follow them too.

const recording = (name: string) => JSON.parse(fixtureText(`compatibility/${name}.json`))
const recordedState = (writer: string, feature: string) => fixtureText(`states/${writer}--${feature}.tfstate`)
const asPin = (tool: string) => formatRelease(parseRelease(tool))

/** The rules that stand in the way of running the stack with exactly that release, be it newer or older. */
function blockersOn({ view }: Assessment, name: string): string[] {
  const facts = view.stackFacts.find((candidate) => candidate.name === name)
  const { findings } = binaryTarget(facts.versions.pinned).assess(view, facts)
  return findings.filter(({ severity }) => severity === 'blocker').map(({ rule }) => rule)
}

describe('direct upgrades', () => {
  const { config, pairs, cases, noChangeApplies, outputCommand } = recording('direct-upgrades')
  const ruleFor = (cause: string) => (/legacy provider/.test(cause) ? 'legacy-providers' : 'own-state')

  it('agrees with every pair of releases', async () => {
    const nameOf = ({ from, to }) => `${from}/${to}`
    const specs = pairs.map((pair) => [
      nameOf(pair),
      { pin: asPin(pair.to), state: recordedState(pair.from, 'resource'), code: config },
    ])
    const assessment = await assessStacks('1.9.8', Object.fromEntries(specs))
    expect(pairs).toHaveLength(210)
    expect(pairs.map((pair) => [nameOf(pair), blockersOn(assessment, nameOf(pair))])).toEqual(
      pairs.map((pair) => [nameOf(pair), pair.ok ? [] : [ruleFor(pair.cause)]]),
    )
  })

  const restamped = (writer: string, version: string) =>
    JSON.stringify({ ...JSON.parse(recordedState(`terraform-${writer}`, 'resource')), terraform_version: version })
  const rewritten = recordedState('terraform-0.13.7', 'resource')
  /** The state that each case describes. Where several releases applied it, the last one decides its form. */
  const STATES = {
    '0.12.17-stamp-to-0.13': restamped('0.12.31', '0.12.17'),
    '0.12.0-stamp-to-0.13': restamped('0.12.31', '0.12.0'),
    'newer-patch-stamp-0.12': restamped('0.12.31', '0.12.32'),
    'newer-patch-stamp-0.13': restamped('0.13.7', '0.13.8'),
    '0.12-via-0.13': rewritten,
    '0.11-via-0.12-0.13': rewritten,
    '0.11-via-0.13': rewritten,
    '0.12-with-source': recordedState('terraform-0.12.31', 'resource'),
    '0.12-replace-provider': recordedState('terraform-1.15.5', 'resource'),
    '0.12-no-resources': recordedState('terraform-0.12.31', 'plain'),
    '0.12-only-remote-state': recordedState('terraform-0.12.31', 'remote-state-consumer'),
    'validation-1.7-to-1.3.9': recordedState('terraform-1.7.5', 'variable-validation'),
    'validation-1.7-to-1.5.7': recordedState('terraform-1.7.5', 'variable-validation'),
    'validation-1.7-via-1.5.7-to-1.3.9': recordedState('terraform-1.5.7', 'variable-validation'),
    'encrypted-to-terraform': recordedState('tofu-1.11.5', 'encrypted'),
    'provider-for-each-to-terraform': recordedState('tofu-1.11.5', 'provider-for-each'),
  }

  it.each(cases)('$id', async ({ id, to, config: code, ok, planEmpty, cause }) => {
    const assessment = await assessStacks('1.9.8', { app: { pin: asPin(to), state: STATES[id], code } })
    expect(blockersOn(assessment, 'app')).toEqual(ok && planEmpty ? [] : [ruleFor(cause)])
  })

  it.each(noChangeApplies)('an apply by $to on the $feature state of $from', async (row) => {
    const { from, to, feature, versionAfterPlan, versionAfterApply, providerAfterApply } = row
    const pin = asPin(to)
    const stacks = {
      applied: { pin, state: recordedState(to, feature) },
      planned: { pin, state: recordedState(from, feature) },
    }
    const [applied, planned] = (await assessStacks('1.9.8', stacks)).view.stackFacts
    expect(planned.versions).toMatchObject({ stateRelease: { version: versionAfterPlan }, confirmed: false })
    expect(applied.versions).toMatchObject({ stateRelease: { version: versionAfterApply }, confirmed: true })
    expect(applied.stack.state.summary.providers.map((name) => `provider["${name}"]`)).toEqual(
      providerAfterApply ? [providerAfterApply] : [],
    )
    expect(applied.legacyProviders).toEqual([])
  })

  it('agrees with every run of `output`, which is how one binary fetches a dependency', async () => {
    const specs = outputCommand.flatMap(({ writer, feature, tool }, index) => [
      [`app${index}`, { version: asPin(tool), files: unitOf(`net${index}`) }],
      [`net${index}`, { pin: asPin(writer), state: recordedState(writer, feature), files: unitOf() }],
    ])
    const { view } = await assessStacks(
      '1.9.8',
      Object.fromEntries(specs),
      'repos: [{ source: live, one_binary: true }]',
    )
    const statuses = Object.fromEntries(view.edges.map(({ consumer, status }) => [view.nameOf(consumer), status]))
    expect(statuses).toEqual(
      Object.fromEntries(outputCommand.map(({ ok }, index) => [`app${index}`, ok ? 'ok' : 'broken'])),
    )
  })
})

it('finds broken exactly the remote-state reads that failed', async () => {
  const { states, reads } = recording('remote-state-reads')
  const nameOf = ({ writer, feature }) => `${writer}--${feature}`
  const readers = unique(reads.map(({ reader }) => reader))
  const code = states.map((state, index) => remoteState(`read${index}`, `"${nameOf(state)}.tfstate"`)).join('')
  const { view } = await assessStacks('1.9.8', {
    ...Object.fromEntries(states.map((state) => [nameOf(state), { state: fixtureText(state.file) }])),
    ...Object.fromEntries(readers.map((reader) => [reader, { version: asPin(reader), code }])),
  })
  // The recorded readers had no key. tfleet takes an OpenTofu reader of encrypted state to have it.
  const failed = reads.filter(
    ({ ok, reader, feature }) => !ok && !(feature === 'encrypted' && reader.startsWith('tofu')),
  )
  expect(view.edges).toHaveLength(reads.length)
  expect(
    brokenReads(view)
      .filter(({ when }) => when === 'today')
      .map(({ read: { reader, producer } }) => `${reader.name} ${producer.name}`)
      .sort(),
  ).toEqual(failed.map((row) => `${row.reader} ${nameOf(row)}`).sort())
})

it('blocks on exactly the constraints that a release refused', async () => {
  const { constraints } = recording('constraints')
  const specs = constraints.map(({ constraint }, index) => [
    `s${index}`,
    { version: '0.11.0', code: requires(constraint) },
  ])
  const { assess } = await scanStacks(Object.fromEntries(specs))
  for (const tool of Object.keys(constraints[0].results)) {
    const assessment = assess(tool)
    const refused = constraints.filter((_, index) =>
      severitiesOf(assessment, `s${index}`, 'required-version').includes('blocker'),
    )
    expect(refused, tool).toEqual(constraints.filter(({ results }) => results[tool] !== 'satisfied'))
  }
})

it('blocks on exactly the language samples that a release rejected', async () => {
  const { features } = recording('language-features')
  const specs = features.map(({ id, files }) => {
    const hasBackend = Object.values(files).some((text) => /backend "/.test(text))
    return [
      id,
      { version: '0.11.0', files: { 'main.tf': '', ...files, ...(!hasBackend && { 'backend.tf': backendOf(id) }) } },
    ]
  })
  const { assess } = await scanStacks(Object.fromEntries(specs))
  // Left out: 0.11's failure to parse later syntax, and a sample that every release with `sensitive` rejects.
  const isCovered = ({ message = '' }) => !/^Error parsing|^Output refers to sensitive values$/.test(message)
  for (const tool of Object.keys(features[0].results)) {
    const assessment = assess(tool)
    const rows = features.filter(({ results }) => results[tool] && isCovered(results[tool]))
    const blocked = rows.filter(({ id }) => severitiesOf(assessment, id, 'language').includes('blocker'))
    const rejected = rows.filter(({ results }) => results[tool].status === 'error')
    expect(
      blocked.map(({ id }) => id),
      tool,
    ).toEqual(rejected.map(({ id }) => id))
  }
})
