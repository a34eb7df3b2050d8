import { execFileSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { required } from '@/lib/common/collections'
import { openDatabase } from '@/lib/store/open'
import { builtCli } from '@/test/support/server'
import { temporaryDirectory } from '@/test/support/temporary'
import { type Figure, formatBytes } from '../figures'
import { UNIT_BUCKET } from '../fleet/units'
import type { Row } from '../lab'
import { type LargeFleet, writeLargeFleet } from '../large-fleet'
import { timeScan, timeStoredReport, verifyWork } from '../scans'
import { repeatedly } from '../timing'

const UNITS = 1000
const SCANS = 40
const MOST_GROWTH = 1.1

/** One embedded database stays up, as it does under `tfleet serve`, while it is scanned into again and again. */
export const soak: Row = async function* () {
  const fleet = writeLargeFleet(temporaryDirectory(), { stacks: UNITS, unitShare: 1, seed: 1 })
  const dataDirectory = temporaryDirectory()
  const directory = join(dataDirectory, 'database')
  const { url, close } = await openDatabase({
    kind: 'embedded',
    directory,
    keeperCommand: [builtCli(), 'embedded-database'],
  })
  try {
    const installation = { args: ['--data-dir', dataDirectory], env: { DATABASE_URL: url } }
    const scan = async (states: number, folders = 0): Promise<{ memory: number; size: number }> => {
      verifyWork(await timeScan(installation, ['--config', fleet.config]), states, folders)
      return { memory: memoryOfKeeper(directory), size: kilobytesIn(execFileSync('du', ['-sk', directory])) }
    }
    await scan(UNITS, UNITS)
    const unchanged = await repeatedly(SCANS, () => scan(0))
    yield levelling(
      `Embedded database's memory, ${SCANS} unchanged scans`,
      unchanged.map(({ memory }) => memory),
    )
    const changed = await repeatedly(SCANS, () => {
      applyEveryUnit(fleet)
      return scan(UNITS)
    })
    await timeStoredReport(installation, fleet)
    yield levelling(
      `Embedded database's memory, ${SCANS} changed scans`,
      changed.map(({ memory }) => memory),
    )
    yield levelling(
      `Embedded database's folder, ${SCANS} changed scans`,
      changed.map(({ size }) => size),
    )
  } finally {
    await close()
  }
}

/** Peaks are compared, because both figures rise and fall between two vacuums or garbage collections. */
function levelling(work: string, bytes: number[]): Figure {
  const early = Math.max(...bytes.slice(0, SCANS / 2))
  const late = Math.max(...bytes.slice(SCANS / 2))
  return {
    work,
    measured: formatBytes(late),
    baseline: `${formatBytes(early)}, the first ${SCANS / 2}`,
    result: `${(late / early).toFixed(2)}× as much`,
    target: { text: `at most ${MOST_GROWTH}×`, isMet: late / early <= MOST_GROWTH },
  }
}

function applyEveryUnit({ directory, verdicts }: LargeFleet): void {
  for (const unit of verdicts.keys()) {
    const file = join(directory, 'buckets', UNIT_BUCKET, unit, 'terraform.tfstate')
    const state = JSON.parse(readFileSync(file, 'utf8')) as { serial: number }
    writeFileSync(file, JSON.stringify({ ...state, serial: state.serial + 1 }))
  }
}

function memoryOfKeeper(directory: string): number {
  const children = execFileSync('ps', ['-ww', '-o', 'rss=,args=', '--ppid', String(process.pid)], { encoding: 'utf8' })
  const keeper = children.split('\n').find((line) => line.endsWith(directory))
  return kilobytesIn(required(keeper, 'the embedded database'))
}

/** As bytes. */
function kilobytesIn(output: Buffer | string): number {
  return parseInt(String(output), 10) * 1024
}
