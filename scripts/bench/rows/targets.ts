import assert from 'node:assert/strict'
import { required } from '@/lib/common/collections'
import type { Report } from '@/lib/reports/json-schema'
import { median, within } from '../figures'
import { ERAS } from '../fleet/module-repo'
import { type Row, USUAL_STACKS } from '../lab'
import type { LargeFleet } from '../large-fleet'
import { repeatedly, timeCheck } from '../timing'
import { verifyReport } from '../verify'

const RUNS = 3
const MOST = 1.5
const LATEST_TAG = required(ERAS.new.tags.at(-1))

export const targets: Row = async function* (lab) {
  const fleet = lab.fleet(USUAL_STACKS)
  const rounds = await repeatedly(RUNS, async () => {
    const binary = await timeCheck(fleet.config)
    verifyReport(binary.result, fleet)
    const provider = await timeCheck(fleet.config, '--target', 'aws@6')
    verifyProviderTarget(JSON.parse(provider.result) as Report, fleet)
    const module = await timeCheck(fleet.config, '--target', `module:git.example.com/platform/modules@${LATEST_TAG}`)
    verifyModuleTarget(JSON.parse(module.result) as Report, fleet)
    return { binary: binary.time, provider: provider.time, module: module.time }
  })
  const baseline = { name: 'a binary target', time: median(rounds.map(({ binary }) => binary)) }
  for (const kind of ['provider', 'module'] as const)
    yield within(`\`check\`, a ${kind} target`, median(rounds.map((times) => times[kind])), baseline, MOST)
}

/** Every stack uses the provider, and every tag of the modules refuses its major 6. */
function verifyProviderTarget({ stacks }: Report, fleet: LargeFleet): void {
  assert.equal(stacks.length, fleet.stacks)
  const refused = stacks.filter(({ findings }) =>
    findings.some(({ rule, severity }) => rule === 'provider-constraint' && severity === 'blocker'),
  )
  assert.equal(refused.length, fleet.units, 'The wrong stacks are held back by a module.')
}

/** Units on the last tags have the binary and the provider that the latest needs, and those on the first have not. */
function verifyModuleTarget({ stacks }: Report, fleet: LargeFleet): void {
  assert.equal(stacks.length, fleet.units)
  for (const { name, current, verdict } of stacks) {
    const tag = required(current, `the tag of ${name}`)
    if (ERAS.new.tags.includes(tag)) assert.equal(verdict, tag === LATEST_TAG ? 'done' : 'ready', name)
    else if (ERAS.old.tags.includes(tag)) assert.equal(verdict, 'needs-work', name)
  }
}
