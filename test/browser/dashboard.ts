import { readFileSync } from 'node:fs'
import AxeBuilder from '@axe-core/playwright'
import { test as base, expect, type Locator, type Page } from '@playwright/test'

export { expect }

/** Fails any test in which a page throws, breaks its content security policy or asks another host for anything. */
export const test = base.extend({
  page: async ({ page }, run) => {
    const faults: string[] = []
    page.on('pageerror', (error) => faults.push(error.message))
    page.on('dialog', (dialog) => {
      faults.push(`A script opened a dialog: ${dialog.message()}`)
      void dialog.dismiss()
    })
    page.on('console', (message) => {
      if (message.type() === 'error' && !message.text().startsWith('Failed to load resource'))
        faults.push(message.text())
    })
    await page.route(/^https?:\/\/(?!(127\.0\.0\.1|localhost)[:/])/, (route) => {
      faults.push(`The page asked for ${route.request().url()}`)
      return route.abort()
    })
    await run(page)
    expect(faults).toEqual([])
  },
})

export function card(page: Page, name: string | RegExp): Locator {
  return page.getByRole('region', { name })
}

export function link(within: Page | Locator, name: string | RegExp): Locator {
  return within.getByRole('link', { name, exact: true })
}

export function stackNames(page: Page): Locator {
  return page.getByRole('table', { name: 'Stacks' }).getByRole('rowheader')
}

/** Waits for the scripts too: before they run, a menu has nothing in it. */
export async function open(page: Page, url: string): Promise<number | undefined> {
  const response = await page.goto(url)
  await page.locator('next-route-announcer').waitFor({ state: 'attached' })
  return response?.status()
}

export async function goTo(page: Page, name: string): Promise<void> {
  const entry = link(page.getByRole('navigation', { name: 'Pages', exact: true }), name)
  await entry.click()
  await expect(entry).toHaveAttribute('aria-current', 'page')
}

export async function jumpTo(page: Page, name: string): Promise<void> {
  await page.keyboard.type(`/${name}`)
  await page.keyboard.press('Enter')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(name)
}

export async function download(page: Page, from: Locator): Promise<string> {
  const [file] = await Promise.all([page.waitForEvent('download'), from.click()])
  return readFileSync(await file.path(), 'utf8')
}

export async function exportAs(page: Page, format: string, menu = 'Export'): Promise<string> {
  await page.getByRole('button', { name: menu, exact: true }).click()
  return download(page, page.getByRole('link', { name: format }))
}

/** In both themes: no serious finding of axe's, and nothing wider than the window. */
export async function expectUsable(page: Page): Promise<void> {
  // After a click, the title can arrive later than the content.
  await expect(page).toHaveTitle(/\S/)
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme })
    // Legacy mode spares a second tab for each run, which only pages with frames need.
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] })
    // The themes differ in colour alone.
    const { violations } = await (
      colorScheme === 'dark' ? axe.withRules(['color-contrast', 'link-in-text-block']) : axe
    ).analyze()
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
    expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme}, ${id}: ${html}`))).toEqual([])
  }
  const overflowing = await page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll('main .overflow-clip')]
      .filter((element) => element.scrollWidth > element.clientWidth + 1)
      .map((element) => element.textContent.slice(0, 60)),
  )
  expect(overflowing).toEqual([])
}
