import assert from 'node:assert/strict'
import { required } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'
import { configFileSchema } from '@/lib/config/schema'
import { median, within } from '../figures'
import { BUCKETS } from '../hosted-fleet'
import type { Row } from '../lab'
import { timeScan, verifyWork } from '../scans'
import { bundleBaseline, repeatedly, timeCommand } from '../timing'

const RUNS = 3

export const firstScan: Row = async function* (lab) {
  const { fleet, env } = await lab.hostedFleet()
  const urls = BUCKETS.map((bucket) => `s3://${bucket}`)
  const { concurrency } = required(configFileSchema.parse({ states: urls }).states[0])
  const entry = await bundleBaseline('bare-loop')
  const pairs = await repeatedly(RUNS, async () => {
    const bare = await timeCommand([String(concurrency), ...BUCKETS], { entry, env })
    assert.equal(Number(bare.result), fleet.stacks)
    const sources = urls.map((url) => `--state=${url}`)
    const scan = await timeScan(await lab.installation(), sources, env)
    verifyWork(scan, fleet.stacks, 0)
    assert.equal(scan.stacks, fleet.stacks)
    return { ours: scan.time, theirs: bare.time }
  })
  const baseline = { name: 'bare SDK loop', time: median(pairs.map(({ theirs }) => theirs)) }
  yield within(`First scan, ${formatNumber(fleet.stacks)} states`, median(pairs.map(({ ours }) => ours)), baseline, 1.5)
}
