import assert from 'node:assert/strict'
import { unique } from '@/lib/common/collections'
import type { Report } from '@/lib/reports/json-schema'
import type { WrittenFleet } from './large-fleet'

/** An entry of `terragrunt find --dependencies --json`. */
export interface FoundUnit {
  path: string
  dependencies?: string[]
}

/** Throws unless the report has what the generator planted, and its plan takes every stack to the target. */
export function verifyReport(json: string, { verdicts, edges, mentions }: WrittenFleet): Report {
  const report = JSON.parse(json) as Report
  assert.deepEqual(report.problems.slice(0, 3), [], 'Something could not be read.')
  assertSame(
    'verdicts',
    report.stacks.map(({ name, verdict }) => `${name}: ${verdict}`),
    [...verdicts].map(([name, verdict]) => `${name}: ${verdict}`),
  )
  for (const [kind, count] of Object.entries(edges))
    assert.equal(report.edges.filter((edge) => edge.kind === kind).length, count, `The ${kind} edges are miscounted.`)

  const steps = report.plan.waves.flatMap((wave) => wave.steps)
  assertSame(
    'stacks that the plan accounts for',
    [...steps.filter(({ to }) => to === report.target), ...report.plan.unplanned].map(({ stack }) => stack),
    report.stacks.filter(({ version }) => version !== report.target).map(({ id }) => id),
  )
  if (mentions) {
    const { findings } = report.stacks.find(({ name }) => name === mentions.stack) ?? {}
    assert(JSON.stringify(findings).includes(mentions.text), `No finding of ${mentions.stack} names ${mentions.text}.`)
  }
  return report
}

export function verifyGraph({ stacks, edges }: Report, found: FoundUnit[]): void {
  const paths = new Map(stacks.map(({ id, path }) => [id, String(path)]))
  assertSame(
    'units',
    [...paths.values()],
    found.map(({ path }) => path),
  )
  assertSame(
    'dependencies',
    edges.map(({ consumer, producer }) => `${paths.get(consumer)} -> ${paths.get(producer)}`),
    unique(found.flatMap(({ path, dependencies = [] }) => dependencies.map((producer) => `${path} -> ${producer}`))),
  )
}

function assertSame(what: string, actual: string[], expected: string[]): void {
  const absentFrom = (others: Set<string>, items: string[]): string[] =>
    items.filter((item) => !others.has(item)).slice(0, 3)
  const wrong = absentFrom(new Set(expected), actual)
  const missing = absentFrom(new Set(actual), expected)
  assert(
    wrong.length + missing.length === 0 && actual.length === expected.length,
    `The ${what} are wrong: ${actual.length} for ${expected.length}, with [${wrong}] and without [${missing}].`,
  )
}
