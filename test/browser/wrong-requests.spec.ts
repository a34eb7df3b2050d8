import { expect, open, stackNames, test } from './dashboard'

test('a mistyped filter is named, on a page and by the API', async ({ page }) => {
  await open(page, '/stacks?verdcit=blocked')
  await expect(page.getByRole('note')).toContainText('Did you mean "verdict"?')
  for (const route of ['report', 'graph']) {
    const answer = await page.request.get(`/api/v1/${route}?verdcit=blocked`)
    expect([answer.status(), (await answer.json()).error]).toEqual([400, expect.stringContaining('"verdict"')])
  }
})

test('a bad escape in a path is the caller’s fault', async ({ request }) => {
  for (const path of ['/stacks/%E0%A4%A', '/api/v1/migrations/100%', '/docs/%ff'])
    expect((await request.get(path)).status()).toBe(400)
})

test('a provider version that nobody uses lists no stack', async ({ page }) => {
  for (const query of ['with=locked+9.9.9', 'in-use=9.9.9']) {
    await open(page, `/providers?provider=hashicorp/aws&${query}`)
    await expect(page.getByRole('main')).toContainText('No stack matches')
  }
})

test('the picker offers no release that cannot be a target, and says why', async ({ page }) => {
  await open(page, '/')
  await page.getByRole('button', { name: /^Target/ }).click()
  for (const typed of ['0.5.0', 'tofu-1.5']) {
    await page.getByRole('combobox').fill(typed)
    await expect(page.getByRole('banner')).toContainText('cannot be a target')
    await expect(page.getByRole('option')).toHaveCount(0)
  }
})

test('going back to the default target keeps the filters', async ({ page }) => {
  await open(page, '/stacks?target=soon&q=billing')
  await page.getByRole('button', { name: 'Use the default target' }).click()
  await expect(stackNames(page)).toHaveCount(3)
})

test('the header fits 1024 px, with a long target and a user', async ({ page }) => {
  await page.setViewportSize({ width: 1024, height: 700 })
  await open(page, '/upgrades?target=module:git.example.com/platform/load-balancer@v3.0.0')
  // What sign-in adds to the header.
  await page
    .getByRole('button', { name: 'Dark theme' })
    .locator('..')
    .evaluate((last) =>
      last.insertAdjacentHTML(
        'afterend',
        '<span class="max-w-32 min-w-0 truncate">someone@example.com</span><button class="button px-2">xx</button>',
      ),
    )
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(1024)
  await expect(page.getByText('someone@example.com')).toBeInViewport({ ratio: 1 })
})
