// Whole answers, compared with the files in test/fixtures/outputs. A change that only moves or renames code changes none
// of them. After one that is meant to, run `npm test -- test/recorded-outputs -u` and read the difference.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import { digest } from '@/lib/common/digest'
import { READER_VERSION } from '@/lib/fleet/reader-version'
import { judgeGate } from '@/lib/gate/gate'
import { describeGate } from '@/lib/reports/gate/text'
import { describePatch } from '@/lib/reports/patch/describe-patch'
import { patchWave } from '@/lib/reports/patch/patch-wave'
import { renderReport } from '@/lib/reports/render'
import { writeSample } from '@/lib/sample/write-sample'
import { folderTree } from '@/lib/sources/folder-tree'
import { readState } from '@/lib/terraform/state/read-state'
import { planFor } from '@/lib/upgrades/assess'
import { scanConfig, scanFleet, type Scanned } from './support/fleet'
import { filesOfCase, REPO_CASES } from './support/repo-cases'
import { temporaryDirectory } from './support/temporary'

const NOW = new Date('2026-09-01T12:00:00Z')
const OUTPUTS = join(import.meta.dirname, 'fixtures/outputs')
const STATES = join(import.meta.dirname, 'fixtures/states')

let sample: Scanned
const cases = new Map<string, Scanned>()

beforeAll(async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: NOW })
  sample = await scanConfig(writeSample(temporaryDirectory()))
  for (const repoCase of REPO_CASES) cases.set(repoCase.name, await scanFleet({ files: filesOfCase(repoCase) }))
})
afterAll(() => vi.useRealTimers())

async function outputsOf({ assess, config, root }: Scanned, target: string): Promise<Record<string, string>> {
  const assessment = assess(target, NOW)
  const { view } = assessment
  const plan = planFor(assessment)
  const trees = new Map(config.repos.map(({ name, source }) => [name, { tree: folderTree(source), prefix: '' }]))
  const patches = plan.waves.map(({ number }) => {
    const patch = patchWave({ view, plan, wave: number, trees })
    return `# Wave ${number}\n${describePatch(patch)}${patch.patches.map(({ diff }) => diff).join('')}`
  })
  const outputs = {
    'report.json': (await renderReport('json', { assessment })).body,
    'runbook.md': (await renderReport('md', { assessment })).body,
    'patches.txt': patches.join(''),
    'gate.txt': describeGate(judgeGate(['broken-read', 'destroy', 'at-risk', 'blocked'], view, assessment)),
  }
  return Object.fromEntries(Object.entries(outputs).map(([name, text]) => [name, text.replaceAll(root, 'ROOT')]))
}

describe('the recorded outputs', () => {
  it.each(['1.5.7', '1.9.8', 'tofu-1.9.1'])('of the sample, for %s', async (target) => {
    for (const [name, text] of Object.entries(await outputsOf(sample, target)))
      await expect(text).toMatchFileSnapshot(join(OUTPUTS, 'sample', target, name))
  })

  it.each(REPO_CASES.map(({ name }) => name))('of %s', async (name) => {
    const outputs = Object.entries(await outputsOf(cases.get(name)!, '1.9.8'))
    const text = outputs.map(([part, content]) => `=== ${part}\n${content}`).join('\n')
    await expect(text).toMatchFileSnapshot(join(OUTPUTS, 'repos', `${name}.txt`))
  })
})

it('raises READER_VERSION whenever a reader gives another result', () => {
  const readings = [sample, ...cases.values()].map(({ fleet, root }) => {
    const { stacks, outlines, forecasts } = fleet
    const read = [stacks.map(({ code, state }) => [code, state?.summary]), [...outlines].sort(), [...forecasts].sort()]
    return JSON.stringify(read).replaceAll(root, 'ROOT')
  })
  const summaries = readdirSync(STATES)
    .sort()
    .map((name) => readState(name, readFileSync(join(STATES, name))))
  const recorded = JSON.parse(readFileSync(join(import.meta.dirname, 'fixtures/reader-versions.json'), 'utf8'))
  expect(
    digest(JSON.stringify([readings, summaries])),
    'Raise READER_VERSION, and record this digest for it in test/fixtures/reader-versions.json',
  ).toBe(recorded[READER_VERSION])
})
