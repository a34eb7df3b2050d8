import { expect, expectUsable, jumpTo, open, test } from './dashboard'

const MONOREPO = 'repo=git.example.com/platform/modules'

const PAGES: [url: string, heading: string, status?: number][] = [
  ['/', 'Upgrade to Terraform 1.9.8'],
  ['/upgrades', 'Upgrades'],
  ['/docs/rules', 'Verdicts and rules'],
  ['/stacks?environment=prod&repo=platform&version=soon', 'Stacks'],
  ['/plan?wave=3', 'Plan for 1.9.8'],
  ['/modules', 'Modules'],
  [`/modules/tags?${MONOREPO}`, 'git.example.com/platform/modules'],
  [`/modules/compare?${MONOREPO}`, 'Compare tags'],
  ['/providers', 'Providers'],
  ['/sources', 'Sources'],
  ['/stacks/nothing', 'No such stack', 404],
]

test.use({ viewport: { width: 1280, height: 800 } })

for (const [url, heading, status = 200] of PAGES) {
  test(`${url} is labelled as the sample, accessible and fits 1280 px`, async ({ page }) => {
    expect(await open(page, url)).toBe(status)
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(heading)
    await expect(page.getByRole('banner')).toContainText(/Sample fleet.*npm start -- --repo/)
    await expectUsable(page)
  })
}

for (const name of ['prod/network', 'prod/postgres']) {
  test(`the page of ${name} is accessible and fits 1280 px`, async ({ page }) => {
    await open(page, '/providers')
    await jumpTo(page, name)
    await expectUsable(page)
  })
}

test('open menus are accessible', async ({ page }) => {
  await open(page, '/stacks?verdict=unverified')
  await page.getByRole('button', { name: 'Version' }).click()
  await expect(page.getByRole('option').first()).toBeVisible()
  await expectUsable(page)
  await page.keyboard.press('Control+k')
  await expect(page.getByRole('dialog').getByRole('option').first()).toBeVisible()
  await expectUsable(page)
})

test('an address that names nothing says what is missing', async ({ page }) => {
  for (const [url, heading, status] of [
    ['/nowhere', 'No such page', 404],
    ['/stacks/%00', 'No such stack', 404],
    ['/plan?migration=nothing', 'No such migration', 404],
    ['/modules/tags?repo=nothing', 'No such module', 404],
    ['/stacks?target=soon', 'That target cannot be used', 200],
  ] as const) {
    expect(await open(page, url)).toBe(status)
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(heading)
  }
  await page.getByRole('button', { name: 'Use the default target' }).click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Stacks')
})
