import assert from 'node:assert/strict'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { required } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'
import { makeRepo } from '@/test/support/git'
import { temporaryDirectory } from '@/test/support/temporary'
import { faster, median, within } from '../figures'
import type { Row } from '../lab'
import { type LargeFleet, writeLargeFleet } from '../large-fleet'
import { TERRAGRUNT_FIND, timeTerragruntFind } from '../terragrunt'
import { repeatedly, timeCheck, timeCommand } from '../timing'
import { verifyGraph, verifyReport } from '../verify'

const CASES = [
  { units: 500, runs: 5, cold: 0.75, warm: 1.2 },
  { units: 5000, runs: 3, cold: 2, warm: 4 },
]
const MOST_WITH_BASE = 1.3

export const check: Row = async function* () {
  for (const { units, runs, cold, warm } of CASES) {
    const fleet = writeLargeFleet(temporaryDirectory(), { stacks: units, unitShare: 1, seed: 1 })
    makeRepo({}, fleet.unitRepo)
    const warmCache = { XDG_CACHE_HOME: temporaryDirectory() }
    await timeCommand(['check', '--config', fleet.config, '--fail-on', 'destroy'], { env: warmCache })

    const rounds = await repeatedly(runs, async (round) => {
      const found = await timeTerragruntFind(fleet.unitRepo)
      const whole = await timeCheck(fleet.config)
      verifyGraph(verifyReport(whole.result, fleet), found.result)
      return withOneEdit(fleet, round, async (unit) => ({
        terragrunt: found.time,
        whole: whole.time,
        warmGate: await timeGate(fleet, unit, [], warmCache),
        coldGate: await timeGate(fleet, unit, []),
        withBase: await timeGate(fleet, unit, ['--base', 'HEAD']),
      }))
    })
    const timeOf = (name: keyof (typeof rounds)[number]): number => median(rounds.map((times) => times[name]))
    const [size, baseline] = [`${formatNumber(units)} units`, { name: TERRAGRUNT_FIND, time: timeOf('terragrunt') }]
    yield faster(`Whole \`check\`, cold, ${size}`, timeOf('whole'), baseline, cold)
    yield faster(`Gate after one edit, warm, ${size}`, timeOf('warmGate'), baseline, warm)
    const withoutBase = { name: 'without it', time: timeOf('coldGate') }
    yield within(`Gate with \`--base\`, cold, ${size}`, timeOf('withBase'), withoutBase, MOST_WITH_BASE)
  }
}

/** Makes one unit destroy its objects for as long as the work takes. It is another unit in each round. */
async function withOneEdit<Result>(
  { unitRepo, verdicts }: LargeFleet,
  round: number,
  work: (unit: string) => Promise<Result>,
): Promise<Result> {
  const unit = required([...verdicts.keys()].at(-1 - round), 'a unit')
  const file = join(unitRepo, unit, 'terragrunt.hcl')
  const text = readFileSync(file, 'utf8')
  writeFileSync(file, text.replace(/size +=.*/, 'size = 0'))
  try {
    return await work(unit)
  } finally {
    writeFileSync(file, text)
  }
}

/** The gate must fail on the edited unit, and on no other. */
async function timeGate(fleet: LargeFleet, unit: string, more: string[], env = {}): Promise<number> {
  const args = ['check', '--config', fleet.config, '--fail-on', 'broken-read,destroy,at-risk', '--format', 'github']
  const { time, result } = await timeCommand([...args, ...more], { env }, 1)
  const files = [...result.matchAll(/^::error file=([^,:]+)/gm)].map(([, file]) => file)
  assert.deepEqual(files, [`${unit}/terragrunt.hcl`], result)
  return time
}
