import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { expect, it } from 'vitest'
import type { Condition } from '@/lib/gate/conditions'
import { judgeGate, outcomeOf } from '@/lib/gate/gate'
import type { Migration } from '@/lib/planner/migration'
import { migrationOf, progressOf } from '@/lib/upgrades/migrations'
import { type FleetSpec, MODULES, scanConfig, scanFleet, writeFleet } from '../support/fleet'
import { backendOf, keyOf, remoteState, requires, stateOf, VALIDATION } from '../support/readiness'
import { withOutputs } from './support'

const SEED = Number(process.env.TFLEET_TEST_SEED ?? 11)
/** It scans once for each file of each fleet, which takes several times as long on a busy machine. */
const TIME_LIMIT_MS = 400_000
const TARGET = '1.9.8'
const CONDITIONS: Condition[] = ['broken-read', 'destroy', 'cannot-run', 'blocked', 'needs-work']
const MODULE_CODE = { plain: '', validation: VALIDATION, refusing: requires('< 1.6') }
const USE = 'locals { id = data.terraform_remote_state.read0.outputs.id }\n'

const stackShape = fc.record({
  version: fc.constantFrom('1.3.9', '1.5.6', '1.5.7', '1.9.8'),
  /** What has happened since the migration was saved. */
  progress: fc.constantFrom('none', 'pinned', 'applied'),
  hasCode: fc.constantFrom(true, true, true, false),
  readsNext: fc.constantFrom('no', 'in code', 'in code and state'),
  /** Whether it has the output that a reader uses. */
  output: fc.constantFrom('declared', 'declared', 'removed'),
  own: fc.constantFrom('plain', 'plain', 'validation', 'refusing'),
  module: fc.constantFrom(null, 'plain', 'validation', 'refusing'),
  resource: fc.constantFrom('kept', 'kept', 'renamed', 'counted'),
})

/** Every fact is in a file of its own, so that each can be lost alone. The repo's own pin hides a lost one. */
function fleetFrom(shapes, isLater: boolean): Required<Omit<FleetSpec, 'config'>> {
  const fleet = { files: { '.terraform-version': TARGET }, states: {}, modules: {} }
  for (const [index, { version, progress, hasCode, readsNext, output, own, module, resource }] of shapes.entries()) {
    const [name, next] = [`s${index}`, `s${(index + 1) % shapes.length}`]
    const reads = readsNext === 'in code and state' ? [next] : []
    const writtenBy = isLater && progress === 'applied' ? TARGET : version
    fleet.states[keyOf(name)] = withOutputs(stateOf(name, writtenBy, { reads, hasResource: true }), 'id')
    if (!hasCode) continue
    const files = {
      'backend.tf': backendOf(name),
      '.terraform-version': isLater && progress !== 'none' ? TARGET : version,
      'main.tf':
        resource === 'counted'
          ? 'variable "n" { default = 1 }\nresource "null_resource" "this" { count = var.n }\n'
          : `resource "null_resource" "${resource === 'kept' ? 'this' : 'that'}" {}\n`,
      ...(resource === 'counted' && { 'terraform.tfvars': 'n = 0\n' }),
      ...(own !== 'plain' && { 'own.tf': MODULE_CODE[own] }),
      ...(readsNext !== 'no' && { 'reads.tf': remoteState('read0', `"${keyOf(next)}"`), 'uses.tf': USE }),
      ...(output === 'declared' && { 'outputs.tf': 'output "id" { value = 1 }\n' }),
      ...(module && { 'call.tf': `module "m" { source = "git::${MODULES}/${module}.git?ref=v1.0.0" }\n` }),
    }
    for (const [file, text] of Object.entries(files)) fleet.files[`${name}/${file}`] = text
    if (module) fleet.modules[module] = { 'v1.0.0': { 'main.tf': MODULE_CODE[module] } }
  }
  return fleet
}

/** Makes each file, state and module unreadable in turn, and restores it afterwards. */
function* damages(root: string, { files, states, modules }: FleetSpec): Generator<string> {
  const paths = [
    ...Object.keys(files!).map((file) => `live/${file}`),
    ...Object.keys(states!).map((key) => `states/${key}`),
  ]
  for (const path of paths) {
    const content = readFileSync(join(root, path), 'utf8')
    const unreadable = path.endsWith('-version') ? '' : path.startsWith('states') ? content.slice(0, 60) : '= {'
    writeFileSync(join(root, path), unreadable)
    yield path
    writeFileSync(join(root, path), content)
  }
  for (const name of Object.keys(modules!)) {
    const repo = join(root, 'modules', `${name}.git`)
    renameSync(repo, `${repo}.away`)
    yield `the module ${name}`
    renameSync(`${repo}.away`, repo)
  }
}

async function answersOf(file: string, migration: Migration) {
  const assessment = (await scanConfig(file)).assess(TARGET)
  const { view, stacks } = assessment
  return {
    gates: CONDITIONS.map((condition) => outcomeOf(judgeGate([condition], view, assessment))),
    verdicts: new Map(stacks.map(({ facts, verdict }) => [facts.id, verdict])),
    done: progressOf(migration, view).waves.flatMap(({ steps }) =>
      steps.filter(({ isDone }) => isDone).map(({ step }) => step.id),
    ),
  }
}

it(
  'never turns a failed gate into a pass, a stack into ready or an open step into a done one',
  async () => {
    const seen = { failedGates: 0, heldStacks: 0, openSteps: 0 }
    for (const shapes of fc.sample(fc.array(stackShape, { minLength: 2, maxLength: 3 }), { seed: SEED, numRuns: 16 })) {
      const migration = migrationOf((await scanFleet(fleetFrom(shapes, false))).assess(TARGET), 'Saved', new Date())
      const fleet = fleetFrom(shapes, true)
      const file = writeFleet(fleet)
      const before = await answersOf(file, migration)
      const failed = CONDITIONS.filter((_, index) => before.gates[index] === 'failed')
      const held = [...before.verdicts].filter(([, verdict]) => verdict !== 'ready' && verdict !== 'done')
      seen.failedGates += failed.length
      seen.heldStacks += held.length
      seen.openSteps += migration.plan.waves.flatMap(({ steps }) => steps).length - before.done.length

      for (const damaged of damages(dirname(file), fleet)) {
        const after = await answersOf(file, migration)
        expect(
          {
            nowPassing: failed.filter((condition) => after.gates[CONDITIONS.indexOf(condition)] === 'passed'),
            nowReady: held.filter(([id]) => after.verdicts.get(id) === 'ready'),
            nowDone: after.done.filter((id) => !before.done.includes(id)),
          },
          `without ${damaged}, in ${JSON.stringify(shapes)}`,
        ).toEqual({ nowPassing: [], nowReady: [], nowDone: [] })
      }
    }
    expect(Math.min(...Object.values(seen))).toBeGreaterThan(10)
  },
  TIME_LIMIT_MS,
)
