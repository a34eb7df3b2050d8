import { renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { tfleet } from '../support/cli'
import { MODULES, writeFleet } from '../support/fleet'
import { backendOf, fleetOf, requires } from '../support/readiness'
import { builtCli, startServer } from '../support/server'
import { writeFiles } from '../support/temporary'
import { until } from '../support/until'

it('says on its pages when tfleet.yaml is invalid or a source has failed, and follows a replaced fleet', async () => {
  const code = `module "vpc" {\n  source = "git::${MODULES}/vpc.git?ref=v1"\n}\n`
  const modules = { vpc: { v1: { 'main.tf': requires('>= 1.0') } } }
  const cwd = dirname(writeFleet(fleetOf({ app: { version: '1.5.7', code } }, { modules })))
  const dataDir = ['--data-dir', join(cwd, 'data')]
  const server = await startServer(dataDir, { cwd })
  onTestFinished(async () => void (await server.stop()))
  async function pageAfterScan() {
    const { id } = await (await fetch(`${server.url}/api/v1/scans`, { method: 'POST' })).json()
    await until('the end of the scan', async () => {
      const { scans } = await (await fetch(`${server.url}/api/v1/scans`)).json()
      return scans.find((scan) => scan.id === id).finishedAt
    })
    return (await fetch(`${server.url}/stacks`)).text()
  }

  renameSync(join(cwd, 'modules'), join(cwd, 'away'))
  writeFiles(cwd, { 'tfleet.yaml': 'repos: [live]\ntargte: 1.9.8\n' })
  const page = await pageAfterScan()
  expect(page).toContain('tfleet.yaml is invalid, so scans use the last good one.')
  expect(page).toContain('tfleet.yaml:2: unknown key')
  expect(page).toContain('The latest scan could not read git.example.com/modules/vpc.')

  writeFiles(cwd, { 'tfleet.yaml': 'repos: [other]\n', 'other/billing/main.tf': backendOf('billing') })
  expect(await pageAfterScan()).toContain('The latest scan failed.')
  const scan = (...more: string[]) => tfleet(['scan', ...dataDir, ...more], { cwd, entry: builtCli() })
  expect(await scan()).toMatchObject({ code: 2, stderr: expect.stringMatching(/another fleet.*--allow-retire-all/) })
  expect(await scan('--allow-retire-all')).toMatchObject({ code: 0 })
  const replaced = await pageAfterScan()
  expect(replaced).toContain('billing')
  expect(replaced).not.toContain('See the sources')
})
