import { expect, it } from 'vitest'
import { versionBars } from '@/lib/dashboard/version-spread'
import { graphOf } from '@/lib/graph/graph'
import { parseMigration } from '@/lib/planner/migration'
import { REPORT_FORMATS, type ReportFormat } from '@/lib/reports/formats'
import { renderReport } from '@/lib/reports/render'
import { assessView } from '@/lib/upgrades/assess'
import { judge } from '@/lib/upgrades/judge'
import { migrationOf } from '@/lib/upgrades/migrations'
import { planInOrder } from '@/lib/upgrades/plan-in-order'
import { noState } from '@/lib/upgrades/rules/no-state'
import type { Target } from '@/lib/upgrades/target'
import { assessStacks, verdictsOf } from '../support/readiness'

/** A kind of target that tfleet does not have: version 2 of a thing that stacks called `uses…` have at version 1. */
const thing: Target = {
  text: 'thing:2',
  label: 'Thing 2',
  version: 'two',
  binary: null,
  assess(view, facts) {
    if (!facts.name.startsWith('uses')) return null
    const upgrade = {
      view,
      facts,
      current: 'one',
      version: 'two',
      to: facts.versions.effective!,
      code: facts.code,
      hasReachedTarget: false,
      isApplied: false,
    }
    return judge(upgrade, [noState])
  },
  notices: () => [],
  plan: (assessment) =>
    planInOrder(assessment, () => ({
      steps: [{ from: 'one', to: 'two', purpose: 'target', reason: 'It is behind.', actions: [] }],
      lines: [],
    })),
  stepChecker: () => ({
    statusOf: (_, { name }) => (name === 'uses-a' ? 'confirmed' : 'todo'),
    isPinEnough: () => false,
    gapsOf: () => [],
    isBehind: () => false,
    takeWave: () => new Map(),
    brokenIfAppliedNow: () => [],
  }),
  procedure: () => ({ instructions: [{ text: 'Turn the thing.', commands: ['turn two'] }], rollback: [] }),
  compareVersions: (a, b) => a.localeCompare(b),
}

it('takes a new kind of target through verdicts, the graph, every report and a saved migration', async () => {
  const stacks = { 'uses-a': { version: '1.5.7', reads: ['other'] }, 'uses-b': { pin: '1.5.7' }, other: '1.5.7' }
  const assessment = assessView((await assessStacks('1.9.8', stacks)).view, thing)
  const migration = parseMigration('plan.json', JSON.stringify(migrationOf(assessment, 'Things', new Date())))
  const render = async (format: ReportFormat) => (await renderReport(format, { assessment, migration })).body

  expect(verdictsOf(assessment)).toEqual({ 'uses-a': 'ready', 'uses-b': 'unverified' })
  expect(graphOf(assessment)).toMatchObject({
    releases: ['one', 'two'],
    nodes: [{ release: 'one' }, { release: 'one' }],
  })
  expect(versionBars(assessment)).toMatchObject([{ label: 'one', count: 2 }])
  expect(await render('md')).toMatch(/# Upgrade to Thing 2[^]*Steps done: 1 of 2[^]*turn two/)
  for (const format of REPORT_FORMATS) expect(await render(format), format).not.toContain('undefined')
})
