import { formatNumber } from '@/lib/common/text'
import { formatBytes, under, within } from '../figures'
import { type Lab, type Row, USUAL_STACKS } from '../lab'
import { timeScan, timeStoredReport, verifyWork } from '../scans'
import { memoryGauge } from '../timing'

const LARGEST_STACKS = 50_000
const MAX_BYTES = 1.5e9

export const scale: Row = async function* (lab) {
  const usual = await measure(lab, USUAL_STACKS)
  const largest = await measure(lab, LARGEST_STACKS)
  const [size, name] = [`${formatNumber(LARGEST_STACKS)} stacks`, `${formatNumber(USUAL_STACKS)} stacks`]
  yield within(`First scan, ${size}`, largest.scan, { name, time: usual.scan }, 12)
  yield within(`Verdicts and plan, ${size}`, largest.report, { name, time: usual.report }, 12)
  yield {
    ...under(`Scanner's peak memory, ${size}`, largest.peakBytes, MAX_BYTES, formatBytes),
    baseline: `${formatBytes(usual.peakBytes)}, ${name}`,
  }
}

async function measure(lab: Lab, stacks: number): Promise<{ scan: number; report: number; peakBytes: number }> {
  const fleet = lab.fleet(stacks)
  const installation = await lab.installation()
  const gauge = memoryGauge()
  const scan = await timeScan(installation, ['--config', fleet.config], gauge.env)
  verifyWork(scan, stacks, stacks)
  return { scan: scan.time, report: await timeStoredReport(installation, fleet), peakBytes: gauge.peakBytes() }
}
