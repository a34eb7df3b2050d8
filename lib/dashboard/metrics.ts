import { Gauge, Registry } from 'prom-client'
import type { Database } from '@/lib/store/client'
import { countScans, latestConfigError } from '@/lib/store/scans'
import type { Snapshot } from '@/lib/store/snapshot'
import { formatRelease } from '@/lib/terraform/version'
import type { Assessment } from '@/lib/upgrades'
import type { PageContext } from './context'

type MakeGauge = (name: string, help: string, labelNames?: string[]) => Gauge

const DAY_MS = 86_400_000

/** All are gauges that are read from the database, so every server of one deployment gives the same figures. */
export async function collectMetrics(db: Database, context: PageContext): Promise<Registry> {
  const registry = new Registry()
  const gauge: MakeGauge = (name, help, labelNames = []) =>
    new Gauge({ name: `tfleet_${name}`, help, labelNames, registers: [registry] })

  const ended = await countScans(db, DAY_MS)
  const scans = gauge('scans_last_day', 'Scans that ended in the last 24 hours', ['status'])
  for (const status of ['succeeded', 'partial', 'failed'] as const) scans.set({ status }, ended.get(status) ?? 0)
  const isInvalid = (await latestConfigError(db)) !== null
  gauge('config_invalid', '1 if the last scan ran with an earlier tfleet.yaml').set(isInvalid ? 1 : 0)
  if (context.kind === 'ready') {
    measureStacks(gauge, context.assessment)
    measureEvidence(gauge, context.snapshot)
  }
  return registry
}

function measureStacks(gauge: MakeGauge, { stacks, target, view }: Assessment): void {
  const labels = ['version', 'verdict', 'target']
  const counts = gauge('stacks', 'Stacks by version, and by verdict for the default target', labels)
  for (const { facts, verdict } of stacks) {
    const { release } = facts.versions
    counts.inc({ version: release ? formatRelease(release) : 'unknown', verdict, target: target.text })
  }
  const broken = view.edges.filter(({ status }) => status === 'broken')
  gauge('broken_reads', 'Remote-state reads that fail today').set(broken.length)
}

function measureEvidence(gauge: MakeGauge, { scannedAt, fleet }: Snapshot): void {
  const secondsSince = (time: string): number => Math.round((Date.now() - Date.parse(time)) / 1000)
  gauge('scan_age_seconds', 'Time since the served view was published').set(secondsSince(scannedAt))
  const failing = gauge('source_failing', '1 if the last scan could not read the source', ['source'])
  const age = gauge('source_age_seconds', 'Time since the source was last read in full', ['source'])
  for (const { name: source, error, readAt } of fleet.sources) {
    failing.set({ source }, error ? 1 : 0)
    if (readAt) age.set({ source }, secondsSince(readAt))
  }
  const problems = gauge('problems', 'What the last scan could not read or resolve', ['kind'])
  for (const { kind } of fleet.problems) problems.inc({ kind })
}
