import { describe, expect, test } from 'vitest'
import { replayRoots } from '@/lib/moves/compare-roots'
import { parseRelease } from '@/lib/terraform/compatibility/releases'
import { memoryTree } from '../support/memory-tree'
import { fixtureNames, fixtureText, NO_MODULES, summaryOf } from '../support/modules'

const cases = fixtureNames('moves').map((name) => JSON.parse(fixtureText(`moves/${name}`)))

/** Outcomes that addresses and code alone cannot give, with what the replay says in their place. */
const OUT_OF_SIGHT = {
  // The replacement comes from a changed argument, which takes the provider to judge.
  'moved-and-replaced-by-argument': { replaced: 'moved' },
}

function run({ state, before, after }, version) {
  return replayRoots({
    state: summaryOf(state),
    from: { tree: memoryTree(before), directory: '.' },
    to: { tree: memoryTree(after), directory: '.' },
    using: parseRelease(version),
    library: NO_MODULES,
  }).replay
}

function comparable(result, substitutes = {}) {
  if (!result.ok) return { errors: [...new Set(result.errors.map((error) => error.summary ?? error))].sort() }
  const lines = result.instances.map(
    ({ address, finalAddress, outcome }) => `${address} → ${finalAddress}: ${substitutes[outcome] ?? outcome}`,
  )
  return { instances: lines.sort() }
}

test('every recorded case is here', () => {
  expect(cases).toHaveLength(154)
})

describe.each(cases)('$name', (recorded) => {
  const plans = Object.entries({ [recorded.terraformVersion]: 'same', ...recorded.otherVersions })

  test.each(plans)('agrees with the plan of %s', (version, plan) => {
    const result = run(recorded, version)
    const expected = plan === 'same' ? recorded.expected : plan
    expect(comparable(result)).toEqual(comparable(expected, OUT_OF_SIGHT[recorded.name]))
    if (result.ok) expect(result.atRisk).toEqual([])
  })

  if (!recorded.oldWalk) return
  test('agrees with the modelled walk of 1.2.5', () => {
    // The model covers the order of moves alone. 1.2.5 itself refuses `removed`, and moves between types.
    const after = Object.fromEntries(
      Object.entries(recorded.after).map(([path, text]) => [path, text.replace(/^removed \{.*?^\}/gms, '')]),
    )
    if (JSON.stringify(after) !== JSON.stringify(recorded.after)) {
      expect(comparable(run(recorded, '1.2.5'))).toEqual({ errors: ['Unsupported block type'] })
    }
    const result = run({ ...recorded, after }, '1.2.5')
    if (recorded.name === 'cross-type-null-to-data')
      expect(comparable(result).errors).toEqual(['Resource type mismatch'])
    else expect(result.atRisk?.toSorted()).toEqual(recorded.oldWalk.atRisk.toSorted())
  })
})
