import { dirname, join } from 'node:path'
import type { Page } from '@playwright/test'
import { type FleetSpec, writeFleet } from '../support/fleet'
import { fleetOf, type StackSpecs } from '../support/readiness'
import { startServer } from '../support/server'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { card, expect, goTo } from './dashboard'

export async function withServer(spec: FleetSpec, use: (url: string, root: string) => Promise<void>): Promise<void> {
  const config = writeFleet(spec)
  const server = await startServer(['--config', config, '--data-dir', temporaryDirectory()])
  try {
    await use(server.url, dirname(config))
  } finally {
    await server.stop()
  }
}

export async function scanNow(page: Page, outcome = 'Complete'): Promise<void> {
  await goTo(page, 'Sources')
  const latest = card(page, 'Last scans').getByRole('listitem').first()
  const before = await latest.getByText(/^Scan \d+$/).innerText()
  await page.getByRole('button', { name: 'Scan now' }).click()
  await expect(latest.getByText(/^Scan \d+$/)).not.toHaveText(before)
  await expect(latest).toContainText(outcome, { timeout: 30_000 })
}

/** Scans behind the back of whatever page is open, and returns how the scan ended. */
export async function scanElsewhere(url: string): Promise<string> {
  const { id } = await (await fetch(`${url}/api/v1/scans`, { method: 'POST', headers: { origin: url } })).json()
  const latest = async () => (await (await fetch(`${url}/api/v1/scans`)).json()).scans.find((scan) => scan.id === id)
  await expect.poll(async () => (await latest()).finishedAt, { timeout: 90_000 }).toBeTruthy()
  return (await latest()).status
}

export async function saveMigration(url: string, name: string, target: string): Promise<void> {
  const request = { method: 'POST', headers: { origin: url }, body: JSON.stringify({ name, target }) }
  expect((await fetch(`${url}/api/v1/migrations`, request)).status).toBe(201)
}

export function changeStacks(root: string, stacks: StackSpecs): void {
  const { files = {}, states = {} } = fleetOf(stacks)
  writeFiles(join(root, 'live'), files)
  writeFiles(join(root, 'states'), states)
}
