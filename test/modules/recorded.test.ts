import { dirname, join } from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { scanConfig, writeFleet } from '../support/fleet'
import { makeRepo } from '../support/git'
import { fixtureNames, fixtureText } from '../support/modules'
import { fleetOf } from '../support/readiness'
import { jumpTo, sourceAt } from './support'

// The recorded plans in which only the module `svc` changes, replayed as what they stand for: a bump of a git tag.

const filesIn = (files, inModule) => Object.entries(files).filter(([path]) => path.startsWith('svc/') === inModule)
const bumps = fixtureNames('moves')
  .map((name) => JSON.parse(fixtureText(`moves/${name}`)))
  .filter(({ before, after }) => JSON.stringify(filesIn(before, false)) === JSON.stringify(filesIn(after, false)))
  .filter(({ before }) => before['main.tf'].includes('"./svc"'))

let scanned
beforeAll(async () => {
  const stacks = bumps.map(({ name, before, state }) => {
    const source = JSON.stringify(sourceAt('v1.0.0', `${name}/svc`))
    const { 'main.tf': main, ...files } = Object.fromEntries(filesIn(before, false))
    return [name, { version: '1.15.5', code: main.replaceAll('"./svc"', source), files, state: JSON.stringify(state) }]
  })
  const config = writeFleet(fleetOf(Object.fromEntries(stacks)))
  const repo = makeRepo({}, join(dirname(config), 'modules', 'svc.git'))
  const revision = (age) =>
    Object.fromEntries(
      bumps.flatMap((bump) => [
        [bump.name, null],
        ...filesIn(bump[age], true).map(([path, text]) => [`${bump.name}/${path}`, text]),
      ]),
    )
  repo.release('v1.0.0', revision('before'))
  repo.release('v2.0.0', revision('after'))
  const { assess, ...rest } = await scanConfig(config)
  const assessments = new Map()
  scanned = { ...rest, assess: (using) => assessments.get(using) ?? assessments.set(using, assess(using)).get(using) }
})

it('most recorded cases are such bumps', () => {
  expect(bumps.length).toBeGreaterThan(100)
})

describe.each(bumps)('$name', ({ name, expected, oldWalk }) => {
  it('destroys, forgets and refuses what Terraform did', () => {
    const jump = jumpTo(scanned, 'v2.0.0', '1.15.5', name)
    const having = (wanted) =>
      (expected.instances ?? []).filter(({ outcome }) => outcome === wanted).map(({ address }) => address)
    expect([...new Set(jump.errors.map(({ summary }) => summary))].sort()).toEqual(
      [...new Set(expected.errors ?? [])].sort(),
    )
    expect(jump.destroyed.toSorted()).toEqual(having('destroyed').sort())
    expect(jump.forgotten.toSorted()).toEqual(having('forgotten').sort())
    expect(jump.unknown).toEqual([])

    const early = jumpTo(scanned, 'v2.0.0', '1.2.5', name)
    if (oldWalk && early.errors.length === 0) expect(early.atRisk.toSorted()).toEqual(oldWalk.atRisk.toSorted())
  })
})
