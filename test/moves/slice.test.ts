import { expect, it } from 'vitest'
import { replay } from '@/lib/moves/replay'
import { sliceAt } from '@/lib/moves/slice'
import { stateFile } from '@/lib/sample/state-file'
import { releaseFrom } from '@/lib/terraform/version'
import { localCall, moved, resource } from '../modules/support'
import { scanStacks } from '../support/readiness'

const STATE = [
  'null_resource.alone',
  'null_resource.loose',
  'module.a["x.y]"].null_resource.r[0]',
  'module.ab.null_resource.r[0]',
  'module.old.null_resource.r[0]',
  'module.outer[0].module.a.null_resource.r[0]',
  'module.outer[0].module.a.null_resource.r[1]',
  'module.outer[0].module.b.null_resource.r[0]',
]

const LEAF = resource('r', 'count = 1')
const ROOT = [
  resource('alone'),
  localCall('a', 'for_each = { "x.y]" = 1 }'),
  localCall('ab'),
  localCall('new'),
  localCall('outer', 'count = 1'),
  moved('module.old', 'module.new'),
  moved('null_resource.loose', 'module.new.null_resource.r[1]'),
]
const FILES = {
  ...Object.fromEntries(['a', 'ab', 'new', 'outer/a', 'outer/b'].map((folder) => [`${folder}/main.tf`, LEAF])),
  'outer/main.tf': localCall('a') + localCall('b'),
}

it('a slice holds what one call can reach, and replays as it does in the whole', async () => {
  const state = stateFile('app', { version: '1.9.8', resources: STATE })
  const scanned = await scanStacks({ app: { version: '1.9.8', code: ROOT.join(''), files: FILES, state } })
  const [{ code, stack }] = scanned.assess('1.9.8').view.stackFacts
  const whole = { code: code.rootModule(), resources: stack.state.summary.resources, expansions: code.code.expansions }
  const instancesOf = (part) => replay({ ...part, using: releaseFrom('1.9.8') }).instances
  const only = (...positions) => instancesOf(whole).filter(({ address }) => positions.includes(STATE.indexOf(address)))

  expect(instancesOf(sliceAt(whole, ['a']))).toEqual(only(2))
  expect(instancesOf(sliceAt(whole, ['new']))).toEqual(only(1, 4))
  expect(instancesOf(sliceAt(whole, ['outer', 'a']))).toEqual(only(5, 6))
  expect(instancesOf(sliceAt(whole, []))).toHaveLength(STATE.length)
})
