import type { Locator, Page } from '@playwright/test'
import { callOf, EIP, lockedAt, NEW_EIP } from '../support/providers'
import { fleetOf } from '../support/readiness'
import { card, expect, expectUsable, goTo, jumpTo, link, open, stackNames, test } from './dashboard'
import { changeStacks, scanNow, withServer } from './own-server'

const heading = (page: Page): Locator => page.getByRole('heading', { level: 1 })
const rowOf = (page: Page, name: string): Locator =>
  page
    .getByRole('table', { name: 'Upgrades' })
    .getByRole('row')
    .filter({ has: link(page, name) })

test('a provider’s row says what holds it back, and leads to those stacks, the oldest versions and the graph', async ({
  page,
}) => {
  await open(page, '/')
  await link(page, 'Choose another upgrade').click()
  const aws = rowOf(page, 'hashicorp/aws')
  await expect(aws).toContainText(/2\.40\.0.*6\.46\.0.*Upgrade to 6\.46\.0.*\d+ stacks/)
  await link(aws, 'hashicorp/aws').click()
  await page.getByRole('button', { name: /^Older than/ }).click()
  await page.getByRole('combobox').fill('4')
  await page.getByRole('option', { name: 'Use “4”' }).click()
  await expect(page).toHaveURL(/older-than=4/)
  await expect(stackNames(page).filter({ hasText: /mail/ })).toHaveText(['prod/mail', 'staging/mail'])
  await expect(page.getByRole('button', { name: /^Target/ })).toContainText('aws@6.46.0')
  await expectUsable(page)

  await jumpTo(page, 'prod/gateway')
  await expect(card(page, 'Findings')).toContainText(/vpc.*main\.tf:2/)
  await goTo(page, 'Graph')
  await expect(page.getByRole('button', { name: /^prod\/mail: 3\.74\.1, needs work/ })).toBeAttached()
})

test('a stack that the target does not concern says so', async ({ page }) => {
  await open(page, '/stacks?q=prod/billing')
  await link(page, 'prod/billing').click()
  await expect(heading(page)).toHaveText('prod/billing')
  await page.getByRole('button', { name: /^Target/ }).click()
  await page.getByRole('option', { name: /^hashicorp\/google/ }).click()
  await expect(page.getByRole('note')).toContainText('does not concern this stack')
  await page.getByRole('link', { name: /^See it judged/ }).click()
  await expect(card(page, 'Verdict')).toBeVisible()
})

test('a provider and a module upgrade go from the Upgrades page to a migration that ticks itself off', async ({
  page,
}) => {
  test.slow()
  const stacks = {
    gateway: lockedAt('5.100.0', EIP),
    queue: lockedAt('5.100.0'),
    app: { version: '1.9.8', code: callOf('vpc', 'v1.0.0') },
    shop: { version: '1.9.8', code: callOf('vpc', 'v1.0.0') },
  }
  const modules = { vpc: { 'v1.0.0': { 'main.tf': '' }, 'v1.1.0': { 'main.tf': 'output "id" { value = 1 }\n' } } }
  const upgrades = [
    { name: 'hashicorp/aws', to: '6.46.0', ready: '1 stack', change: { gateway: lockedAt('6.46.0', NEW_EIP) } },
    {
      name: 'git.example.com/modules/vpc',
      to: 'v1.1.0',
      ready: '2 stacks',
      change: { app: { version: '1.9.8', code: callOf('vpc', 'v1.1.0') } },
    },
  ]
  await withServer(fleetOf(stacks, { modules }), async (url, root) => {
    await open(page, url)
    for (const { name, to, ready, change } of upgrades) {
      await goTo(page, 'Upgrades')
      await expect(rowOf(page, name).getByRole('cell').nth(3)).toHaveText(ready)
      await link(page, `Upgrade ${name} to ${to}`).click()
      await expect(heading(page)).toContainText(to)
      await goTo(page, 'Plan')
      await page.getByRole('button', { name: 'Save as migration' }).click()
      await page.getByLabel('Name').fill(`To ${to}`)
      await page.keyboard.press('Enter')
      await expect(page.getByRole('main')).toContainText('0 of 2 steps')
      await expect(page.getByRole('main')).not.toContainText('The fleet has changed')

      changeStacks(root, change)
      await scanNow(page)
      await goTo(page, 'Overview')
      await link(card(page, 'Migrations under way'), `To ${to}`).click()
      await expect(page.getByRole('main')).toContainText('1 of 2 steps')
    }
  })
})
