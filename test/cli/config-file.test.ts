import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { changingConfig } from '@/lib/cli/changing-config'
import { ownConfig } from '@/lib/cli/inputs'
import { createLogger } from '@/lib/common/log'
import { collectMetrics } from '@/lib/dashboard/metrics'
import { Worker } from '@/lib/scan/worker'
import { openQueue } from '@/lib/store/queue'
import { findScan, requestScan } from '@/lib/store/scans'
import { tfleet } from '../support/cli'
import { emptyMemoryDatabase, openStore } from '../support/database'
import { backendOf } from '../support/readiness'
import { type Files, temporaryDirectory, writeFiles } from '../support/temporary'
import { until } from '../support/until'

const LIVE = { 'live/app/main.tf': backendOf('app') }
const HOLD = 'plan: { holds: [{ stacks: [app], reason: frozen }] }\n'

const check = (files: Files, ...more: string[]) =>
  tfleet(['check', '--format', 'json', ...more], { cwd: writeFiles(temporaryDirectory(), { ...LIVE, ...files }) })

it('reads tfleet.yml, and refuses to choose between it and tfleet.yaml', async () => {
  const config = 'repos: [live]\ntarget: 1.9.8\n'
  const both = { 'tfleet.yml': config, 'tfleet.yaml': `${config}${HOLD}` }
  expect(await check({ 'tfleet.yml': config })).toMatchObject({ code: 0, stdout: expect.stringContaining('"app"') })
  expect(await check(both)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Both tfleet.yaml and tfleet.yml'),
  })
  expect(await check(both, '--config', 'tfleet.yml')).toMatchObject({ code: 0 })
  expect(await check({ 'tfleet.yml': config, 'tfleet.yaml': { link: 'tfleet.yml' } })).toMatchObject({ code: 0 })
})

it('does not pass over a tfleet.yaml that is a broken link', async () => {
  const outcome = await check({ 'tfleet.yaml': { link: 'gone' } }, '--repo', 'live', '--target', '1.9.8')
  expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining('Cannot read tfleet.yaml') })
})

it('is read by a worker at each scan, which keeps the last good one while it is invalid', async () => {
  const { db, url, cacheDirectory, snapshot, scan } = await openStore(await emptyMemoryDatabase())
  const root = writeFiles(temporaryDirectory(), { ...LIVE, 'tfleet.yaml': 'repos: [live]\n' })
  const options = { config: join(root, 'tfleet.yaml') }
  const queue = await openQueue(url, (error) => expect.unreachable(error.message))
  const stop = new AbortController()
  const log = createLogger('worker')
  log.level = 'silent'
  const readConfig = changingConfig(options, ownConfig(options))
  const running = new Worker({ db, cacheDirectory, readConfig }, queue, log).run(stop.signal)
  onTestFinished(async () => {
    stop.abort()
    await running
    await queue.close()
  })
  async function scanWith(files: Files) {
    writeFiles(root, files)
    const { id } = await requestScan(db, 'request', null)
    await until('the end of the scan', async () => (await findScan(db, id)).finishedAt)
    const { policy, fleet } = await snapshot()
    const isFlagged = (await (await collectMetrics(db, { kind: 'empty' })).metrics()).includes(
      '\ntfleet_config_invalid 1',
    )
    return { ...(await findScan(db, id)), holds: policy.plan.holds.length, stacks: fleet.stacks.length, isFlagged }
  }

  expect(await scanWith({})).toMatchObject({ holds: 0, stacks: 1, configError: null })
  writeFiles(root, { 'more/web/main.tf': backendOf('web'), 'tfleet.yaml': `repos: [live, more]\n${HOLD}` })
  await scan(ownConfig(options))
  const good = { status: 'succeeded', holds: 1, stacks: 2 }
  expect(await scanWith({})).toMatchObject({ ...good, configError: null, isFlagged: false })
  for (const [content, cause] of [
    ['repos: [live]\nholsd: []\n', 'tfleet.yaml:2: unknown key "holsd"'],
    ['', 'nothing to scan'],
    [null, 'it does not exist'],
  ] as const) {
    const kept = { ...good, configError: expect.stringContaining(cause), isFlagged: true }
    expect(await scanWith({ 'tfleet.yaml': content })).toMatchObject(kept)
  }
  const fixed = await scanWith({ 'tfleet.yaml': 'repos: [live, more]\n' })
  expect(fixed).toMatchObject({ holds: 0, configError: null, isFlagged: false })
})
