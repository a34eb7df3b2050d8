import assert from 'node:assert/strict'
import { required } from '@/lib/common/collections'
import { countDownloads } from '../download-counter'
import { faster, median, within } from '../figures'
import type { Row } from '../lab'
import { type Scan, timeScan, timeStoredReport, verifyWork } from '../scans'
import { repeatedly } from '../timing'

const RUNS = 3

/** Both kinds of rescan, since one is the baseline of the other. */
export const rescan: Row = async function* (lab) {
  const hosted = await lab.hostedFleet()
  const installation = await lab.installation()
  const scan = (env = {}): Promise<Scan> =>
    timeScan(installation, ['--config', hosted.config], { ...hosted.env, ...env })
  const medianOfScans = async (changes: number, prepare?: () => Promise<void>): Promise<number> => {
    const times = await repeatedly(RUNS, async () => {
      await prepare?.()
      const done = await scan()
      verifyWork(done, changes, changes)
      return done.time
    })
    // The scan's own count is not taken on trust. This run is not timed, as the relay slows it.
    await prepare?.()
    const endpoint = required(hosted.env.AWS_ENDPOINT_URL)
    const downloads = await countDownloads(endpoint, (relay) => scan({ AWS_ENDPOINT_URL: relay }))
    assert.equal(downloads, changes, `The rescan downloaded ${downloads} states.`)
    await timeStoredReport(installation, hosted.fleet)
    return median(times)
  }

  const first = await scan()
  verifyWork(first, hosted.fleet.stacks, hosted.fleet.stacks)
  const unchanged = await medianOfScans(0)
  yield faster('Rescan, nothing changed', unchanged, { name: 'first scan with code', time: first.time }, 5)
  const changed = await medianOfScans(1, () => hosted.upgradeOneUnit())
  yield within('Rescan, one commit and one apply', changed, { name: 'unchanged rescan', time: unchanged }, 1.5)
}
