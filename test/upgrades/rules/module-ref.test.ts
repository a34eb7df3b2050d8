import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { WorkspaceIndex } from '@/lib/fleet/code/workspace-index'
import { afterScan } from '@/lib/fleet/readings'
import { assembleFleet } from '@/lib/scan/assemble'
import { readRepo } from '@/lib/scan/read-repo'
import { Workbench } from '@/lib/scan/workbench'
import { assess } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import { call, caller, release, scanCaller, USES } from '../../modules/support'
import { loadConfig, writeFleet } from '../../support/fleet'
import { makeRepo } from '../../support/git'
import { findingsOf, fleetOf, verdictsOf } from '../../support/readiness'
import { temporaryDirectory } from '../../support/temporary'

const TAGS = { 'v1.0.0': release('>= 1.0') }
const findings = (assessment) => findingsOf(assessment, 'app', 'module-ref')

it.each(USES)('warns of $way that follows a branch, and not of a tag', async ({ scan }) => {
  const onBranch = (await scan(TAGS, { ref: 'releases' })).assess('1.9.8')
  expect(findings(onBranch)).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('the branch `releases`') },
  ])
  expect(verdictsOf(onBranch)).toEqual({ app: 'ready' })
  expect(findings((await scan(TAGS)).assess('1.9.8'))).toEqual([])
})

it('warns of a branch that a tagged module follows in turn', async () => {
  const tags = { 'v1.0.0': release('>= 1.0', call('releases', '', { repo: 'base' })) }
  const assessment = (await scanCaller(tags, {}, { modules: { base: TAGS } })).assess('1.9.8')
  expect(findings(assessment)).toMatchObject([{ evidence: [{ repo: 'git.example.com/modules/svc', file: 'main.tf' }] }])
})

it('warns of a tag that has moved since an earlier scan, for as long as it stays there', async () => {
  const file = writeFleet(fleetOf({ app: caller() }))
  const [config, repo] = [loadConfig(file), makeRepo({}, join(dirname(file), 'modules', 'svc.git'))]
  let earlier = { folders: [], moduleRepos: [], outlines: new Map(), forecasts: new Map() }
  async function scanAgain() {
    const bench = await Workbench.open(config, temporaryDirectory())
    const job = {
      source: config.repos[0],
      workspaces: new WorkspaceIndex([]),
      earlier: afterScan(earlier),
      onProgress: () => {},
    }
    const { reading, status } = await readRepo(bench, job).finally(() => bench.close())
    earlier = reading
    const fleet = assembleFleet([status], [], new Map([['live', reading]]))
    return findings(assess(fleet, parseTarget('1.9.8'), config.policy, new Date())).map(({ message }) => message)
  }

  const first = repo.release('v1.0.0', release('>= 1.0'))
  expect(await scanAgain()).toEqual([])
  repo.release('v1.0.0', release('>= 1.1'))
  const warning = [expect.stringContaining(`has moved: it used to be ${first.slice(0, 10)}`)]
  expect(await scanAgain()).toEqual(warning)
  repo.release('v2.0.0')
  expect(await scanAgain()).toEqual(warning)
})
