import { parse } from 'csv-parse/sync'
import { card, expect, exportAs, goTo, jumpTo, link, open, stackNames, test } from './dashboard'

test('filters and sorting live in the URL, and the export holds what is filtered', async ({ page }) => {
  await open(page, '/stacks')
  await page.getByRole('button', { name: 'Version' }).click()
  await page.getByRole('combobox').fill('< 1.5.7')
  await page.keyboard.press('Enter')
  await page.keyboard.press('Escape')
  await expect(link(page, 'Remove version < 1.5.7')).toBeVisible()
  await page.getByRole('searchbox').fill('billing')
  await expect(stackNames(page)).toHaveText(['dev/billing', 'prod/billing', 'staging/billing'])
  await link(page, 'Stack').click()
  const descending = ['staging/billing', 'prod/billing', 'dev/billing']
  await expect(stackNames(page)).toHaveText(descending)

  await open(page, page.url())
  await expect(stackNames(page)).toHaveText(descending)
  await expect(page.getByRole('searchbox')).toHaveValue('billing')
  const rows = parse(await exportAs(page, 'CSV'), { bom: true, from: 2 })
  expect(rows.map((row) => row.find((cell) => descending.includes(cell)))).toEqual(descending)

  await link(page, 'Clear all').click()
  await expect(stackNames(page)).toHaveCount(50)
  await expect(page.getByRole('searchbox')).toHaveValue('')
})

test('a figure of the overview opens as many stacks as it counts', async ({ page }) => {
  await open(page, '/')
  for (const figure of [
    card(page, 'Progress').getByRole('link', { name: /Blocked/ }),
    card(page, 'Evidence').getByRole('link', { name: /State without code/ }),
    card(page, 'Fixes that the most stacks need')
      .getByRole('link', { name: /^\d+ stacks$/ })
      .first(),
  ]) {
    const count = Number(/\d+/.exec(await figure.innerText())?.[0])
    expect(count).toBeGreaterThan(0)
    await figure.click()
    await expect(stackNames(page)).toHaveCount(count)
    await page.goBack()
  }
})

test('the target is chosen by keyboard, follows every link and changes the verdict', async ({ page }) => {
  await open(page, '/')
  await page.getByRole('button', { name: /^Target/ }).press('Enter')
  await expect(page.getByRole('combobox')).toBeFocused()
  await page.keyboard.type('1.5.7')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Upgrade to Terraform 1.5.7')
  await goTo(page, 'Plan')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Plan for 1.5.7')
  await jumpTo(page, 'prod/network')
  await expect(card(page, 'Verdict')).toContainText('Done')
  expect(JSON.parse(await exportAs(page, 'JSON')).target).toBe('1.5.7')
})

test('commands are copied as they are shown', async ({ page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  await open(page, '/plan')
  await page.getByRole('button', { name: 'Copy' }).click()
  await expect(page.getByRole('button', { name: 'Copied' })).toBeVisible()
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    'tfleet patch --sample --target 1.9.8 --wave 1',
  )
})

test('a chosen theme outlasts a reload', async ({ page }) => {
  await open(page, '/providers')
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'light')
  await page.getByRole('button', { name: 'Dark theme' }).click()
  await page.reload()
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark')
})
