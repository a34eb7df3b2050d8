import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Locator, Page } from '@playwright/test'
import { fleetOf, VALIDATION } from '../support/readiness'
import { card, expect, goTo, link, open, stackNames, test } from './dashboard'
import { changeStacks, scanElsewhere, withServer } from './own-server'

const banner = (page: Page): Locator => page.getByRole('banner')
const target = (page: Page): Locator => page.getByRole('button', { name: /^Target/ })
const NEWER = 'There is a newer scan'

/** Pages ask again when their tab is shown, which spares the test their interval. */
function comeBackTo(page: Page): Promise<unknown> {
  return page.evaluate(() => document.dispatchEvent(new Event('visibilitychange')))
}

test('pages that stay open across a failing and a recovering scan never mix two scans', async ({ page, context }) => {
  test.slow()
  const stacks = { network: { version: '1.5.7', code: VALIDATION }, app: { version: '1.5.6', reads: ['network'] } }
  await withServer(fleetOf(stacks, { config: 'target: 1.9.8' }), async (url, root) => {
    const [plan, graph] = [await context.newPage(), await context.newPage()]
    await page.clock.install()
    await open(page, `${url}/stacks`)

    await test.step('the banner comes while the page is open, and stays from page to page', async () => {
      renameSync(join(root, 'states'), join(root, 'elsewhere'))
      expect(await scanElsewhere(url)).toBe('partial')
      await comeBackTo(page)
      await expect(banner(page)).toContainText('could not read s3://states')
      await expect(banner(page)).toContainText(NEWER)
      await goTo(page, 'Overview')
      await expect(banner(page)).not.toContainText(NEWER)
      await expect(banner(page)).toContainText('the last good reading')
    })

    await open(plan, `${url}/plan`)
    await open(graph, `${url}/graph`)
    const network = graph.getByRole('button', { name: /^network: / })
    await expect(network).toHaveAccessibleName('network: 1.5.7, blocked')
    renameSync(join(root, 'elsewhere'), join(root, 'states'))
    changeStacks(root, { app: { version: '1.9.8', reads: ['network'] } })
    const config = join(root, 'tfleet.yaml')
    writeFileSync(config, readFileSync(config, 'utf8').replace('1.9.8', '1.10.5'))
    expect(await scanElsewhere(url)).toBe('succeeded')

    await test.step('the next click clears it, and the header takes the new default target with the page', async () => {
      await expect(target(page)).toContainText('1.9.8')
      await goTo(page, 'Plan')
      await expect(page.getByRole('heading', { level: 1 })).toHaveText('Plan for 1.10.5')
      await expect(target(page)).toContainText('1.10.5')
      await expect(banner(page)).not.toContainText('could not read')
      await page.goBack()
      await expect(page.getByRole('heading', { level: 1 })).toContainText('1.9.8')
      await expect(target(page)).toContainText('1.9.8')
      await expect(banner(page)).toContainText(NEWER)
    })

    await test.step('the graph does not put the new scan’s advice beside the old verdict', async () => {
      await network.click()
      const panel = graph.getByRole('complementary', { name: 'Selected stack' })
      await expect(panel.getByRole('alert')).toContainText('has replaced scan')
      await expect(panel).toContainText('Blocked')
      await graph.getByRole('button', { name: 'Show the newer scan' }).click()
      await expect(panel).toContainText(/Ready.*Change the pin to 1\.10\.5/)
      await expect(banner(graph)).not.toContainText(NEWER)
    })

    await test.step('a plan of the old scan is neither saved nor exported as that of the new', async () => {
      await plan.getByRole('button', { name: 'Export', exact: true }).click()
      await plan.getByRole('link', { name: 'CSV' }).click()
      await expect(plan.getByRole('main').getByRole('alert')).toContainText('has replaced scan')
      await plan.getByRole('button', { name: 'Save as migration' }).click()
      await plan.getByLabel('Name').fill('Spring')
      await plan.keyboard.press('Enter')
      await expect(plan.getByRole('main').getByRole('alert')).toContainText('has replaced scan')
      expect(await (await plan.request.get(`${url}/api/v1/migrations`)).json()).toEqual({ migrations: [] })
    })

    await test.step('ages go on, also while the server says nothing', async () => {
      await goTo(page, 'Sources')
      await page.route('**/api/v1/{status,scans}', (route) => route.abort())
      await page.clock.fastForward('02:00:00')
      await expect(card(page, 'Last scans').getByRole('listitem').first()).toContainText('2 hours ago')
    })
  })
})

test('with latency, each click builds on the one before', async ({ page }) => {
  await open(page, '/stacks')
  let answer = (): void => {}
  const held = new Promise<void>((resolve) => (answer = resolve))
  await page.route(/_rsc=/, (route) => held.then(() => route.continue()))

  await page.getByRole('button', { name: 'Owner' }).click()
  await page.getByRole('option', { name: /@example\/web/ }).click()
  await page.keyboard.press('Escape')
  await page.getByRole('searchbox').fill('cdn')
  await target(page).click()
  await page.getByRole('option', { name: /^1\.7\.5/ }).click()
  await page.getByRole('navigation', { name: 'Verdict' }).getByRole('link', { name: /^Done/ }).click()
  answer()

  await expect(stackNames(page)).toHaveText(['dev/cdn', 'staging/cdn'])
  expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual({
    owner: '@example/web',
    q: 'cdn',
    target: '1.7.5',
    verdict: 'done',
  })
})

test('after Back, the search box holds what is applied', async ({ page }) => {
  await open(page, '/stacks')
  await link(page, 'Verdict').click()
  await expect(page).toHaveURL(/sort=verdict/)
  await page.getByRole('searchbox').fill('billing')
  await expect(stackNames(page)).toHaveCount(3)
  await page.goBack()
  await expect(stackNames(page)).toHaveCount(50)
  await expect(page.getByRole('searchbox')).toHaveValue('')
})
