import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { formatNumber } from '@/lib/common/text'
import { temporaryDirectory } from '@/test/support/temporary'
import { toolPath } from '@/test/support/tools'
import { faster, formatTime, median } from '../figures'
import type { Row } from '../lab'
import { bundleBaseline, repeatedly, timeCheck, timeCommand, timed } from '../timing'
import { type FoundUnit, verifyGraph, verifyReport } from '../verify'

const CASES = [
  { units: 500, runs: 5, least: 2 },
  { units: 5000, runs: 3, least: 5 },
]

export const check: Row = async function* (lab) {
  const entry = await bundleBaseline('bare-read')
  for (const { units, runs, least } of CASES) {
    const fleet = lab.fleet(units, 1)
    const pairs = await repeatedly(runs, async () => {
      const theirs = await timed(() => findUnits(fleet.unitRepo))
      const ours = await timeCheck(fleet.config)
      verifyGraph(verifyReport(ours.result, fleet), JSON.parse(theirs.result) as FoundUnit[])
      const bare = await timeCommand([fleet.directory], { entry })
      assert.equal(Number(bare.result), units)
      return { ours: ours.time, theirs: theirs.time, bare: bare.time }
    })
    const baseline = { name: '`terragrunt find`', time: median(pairs.map(({ theirs }) => theirs)) }
    yield faster(`\`check\`, ${formatNumber(units)} units`, median(pairs.map(({ ours }) => ours)), baseline, least)
    yield { work: 'Only reading those files in Node', measured: formatTime(median(pairs.map(({ bare }) => bare))) }
  }
}

function findUnits(repo: string): string {
  const { PATH, NODE_ENV } = process.env
  return execFileSync(toolPath('terragrunt-1.0.6', 'terragrunt'), ['find', '--dag', '--dependencies', '--json'], {
    cwd: repo,
    env: { PATH, NODE_ENV, HOME: temporaryDirectory(), AWS_EC2_METADATA_DISABLED: 'true', CHECKPOINT_DISABLE: '1' },
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
}
