import { required } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'

/** One line of the table. */
export interface Figure {
  work: string
  measured: string
  baseline?: string
  /** How the two compare. */
  result?: string
  target?: { text: string; isMet: boolean }
}

/** All times are in milliseconds. */
export interface Baseline {
  name: string
  time: number
}

export function formatTime(time: number): string {
  return time < 999.5 ? `${time.toFixed(0)} ms` : `${(time / 1000).toFixed(time < 10_000 ? 2 : 1)} s`
}

export function formatBytes(bytes: number): string {
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(0)} kB` : `${formatNumber(Math.round(bytes / 1e6))} MB`
}

function beside(work: string, time: number, baseline: Baseline): Figure {
  return { work, measured: formatTime(time), baseline: `${formatTime(baseline.time)}, ${baseline.name}` }
}

export function faster(work: string, time: number, baseline: Baseline, least: number): Figure {
  const factor = baseline.time / time
  const target = { text: `at least ${least}×`, isMet: factor >= least }
  return { ...beside(work, time, baseline), result: `${factor.toFixed(2)}× as fast`, target }
}

export function within(work: string, time: number, baseline: Baseline, most?: number): Figure {
  const factor = time / baseline.time
  const target = most === undefined ? undefined : { text: `at most ${most}×`, isMet: factor <= most }
  return { ...beside(work, time, baseline), result: `${factor.toFixed(2)}× the time`, target }
}

export function under(work: string, value: number, limit: number, format = formatTime): Figure {
  return { work, measured: format(value), target: { text: `under ${format(limit)}`, isMet: value < limit } }
}

/** By nearest rank, so it is always a value that was measured. */
export function percentile(values: readonly number[], rank: number): number {
  return required(values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1], 'a measurement')
}

export function median(values: readonly number[]): number {
  return percentile(values, 50)
}

export const TABLE_HEAD = '| Work | tfleet | Baseline | Result | Target | Met |\n| --- | --- | --- | --- | --- | --- |'

export function tableLine({ work, measured, baseline, result, target }: Figure): string {
  const met = target && (target.isMet ? 'yes' : '**no**')
  return `| ${[work, measured, baseline, result, target?.text, met].map((cell) => cell ?? '').join(' | ')} |`
}
