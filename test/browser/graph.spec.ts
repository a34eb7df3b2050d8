import type { Locator, Page } from '@playwright/test'
import type { Graph } from '@/lib/graph/types'
import { graphWith, tangledGraph, teamsGraph } from '../graph/graphs'
import { expect, expectUsable, exportAs, link, open, test } from './dashboard'

const picture = (page: Page): Locator => page.getByRole('group', { name: 'Dependency graph' })
const panel = (page: Page): Locator => page.getByRole('complementary', { name: 'Selected stack' })
const legend = (page: Page): Locator => page.getByRole('region', { name: 'Legend' })
const boxes = (page: Page): Locator => picture(page).getByRole('button')
const box = (page: Page, name: string): Locator => picture(page).getByRole('button', { name: new RegExp(`^${name}: `) })
const press = (within: Page | Locator, name: string): Promise<void> =>
  within.getByRole('button', { name, exact: true }).click()
const isGraphRoute = ({ pathname }: URL): boolean => pathname === '/api/v1/graph'

function names(within: Locator): Promise<string[]> {
  return within.evaluateAll((all) => all.map((element) => element.ariaLabel!.split(':')[0]!).sort())
}

async function openGraph(page: Page, query = ''): Promise<void> {
  await open(page, `/graph?${query}`)
  await expect(boxes(page).first()).toBeAttached()
}

/** For shapes and sizes that the sample lacks. */
async function serveGraph(page: Page, graph: Graph): Promise<void> {
  await page.route(isGraphRoute, (route) => route.fulfill({ json: { ...graph, filter: '' } }))
  await page.route('**/api/v1/graph/stacks/*', (route) =>
    route.fulfill({
      json: { nextAction: 'Apply.', hazard: null, flows: [], whatIf: { to: '1.9.8', impacts: [], doubts: [] } },
    }),
  )
}

async function find(page: Page, text: string): Promise<void> {
  await page.getByRole('combobox', { name: 'Find in the graph' }).fill(text)
  await expect(page.getByRole('option').first()).toHaveAttribute('aria-selected', 'true')
  await page.keyboard.press('Enter')
}

test('shows the whole sample with no name cut short, and tells kinds and faults of reads apart', async ({ page }) => {
  await openGraph(page)
  const { nodes } = await (await page.request.get('/api/v1/graph')).json()
  await expect(boxes(page)).toHaveCount(nodes.length)
  await expect(box(page, 'prod/network')).toHaveAccessibleName('prod/network: 1.5.7, blocked')
  for (const name of ['dev/kms', 'staging/storefront', 'shared/audit'])
    await expect(box(page, name)).toBeInViewport({ ratio: 0.99 })
  expect(
    await picture(page)
      .locator('.truncate')
      .evaluateAll((all) => all.filter((label) => label.scrollWidth > label.clientWidth).length),
  ).toBe(0)
  const looks = await picture(page)
    .locator('[data-health] > path:first-child')
    .evaluateAll((all) =>
      all.map((path) => getComputedStyle(path)).map(({ stroke, strokeDasharray }) => `${stroke} ${strokeDasharray}`),
    )
  expect(looks.length).toBeGreaterThanOrEqual(4)
  expect(new Set(looks).size).toBe(looks.length)
  await expectUsable(page)
})

test('answers who breaks if one stack moves, in a link that can be shared, and leads on to the stack', async ({
  page,
}) => {
  await openGraph(page)
  await box(page, 'prod/network').click()
  await press(panel(page), 'What if only this stack is upgraded?')
  await page.reload()
  await expect(panel(page).getByRole('status')).toHaveText('On 1.9.8, 3 readers break.')
  await expect
    .poll(() => names(picture(page).getByRole('button', { name: /, breaks$/ })))
    .toEqual(['Payments provider', 'prod/billing', 'prod/kubernetes'])
  await panel(page).locator('summary', { hasText: 'prod/kubernetes' }).click()
  await expect(
    panel(page)
      .getByText(/runs 1\.5\.6 and reads this stack’s state/)
      .first(),
  ).toBeVisible()
  await expectUsable(page)
  await link(panel(page), 'Open stack').click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('prod/network')
  await page.goBack()
  await expect(box(page, 'prod/billing')).toHaveAccessibleName(/breaks$/)
})

test('keeps the question when the target changes', async ({ page }) => {
  await openGraph(page)
  await box(page, 'prod/network').click()
  await press(panel(page), 'What if only this stack is upgraded?')
  await page
    .getByRole('banner')
    .getByRole('button', { name: /Target/ })
    .click()
  await page.getByRole('option', { name: /^1\.5\.7/ }).click()
  await expect(panel(page).getByRole('status')).toHaveText('On 1.5.7, no read that tfleet knows of breaks.')
  await expect(box(page, 'prod/network')).toHaveAccessibleName(/1\.5\.7, done/)
})

test('recolours the fleet wave by wave, and moves nothing', async ({ page }) => {
  await openGraph(page)
  const look = (): Promise<string[]> =>
    box(page, 'prod/vpc').evaluate((element) => [
      element.style.cssText,
      getComputedStyle(element.firstElementChild!).backgroundColor,
    ])
  const [place, colour] = await look()
  await page.getByRole('slider', { name: 'Wave' }).press('ArrowRight')
  await page.keyboard.press('ArrowRight')
  await expect(box(page, 'prod/vpc')).toHaveAccessibleName('prod/vpc: 0.13.7, needs work')
  await expect(page).toHaveURL(/wave=2/)
  await page.keyboard.press('End')
  await expect(box(page, 'prod/vpc')).toHaveAccessibleName('prod/vpc: 1.9.8, done')
  await expect(picture(page).locator('[data-health=broken], [data-health=blocking]')).toHaveCount(0)
  expect((await look())[0]).toBe(place)
  expect((await look())[1]).not.toBe(colour)
})

test('filters by the legend, exports what is filtered, and goes back', async ({ page }) => {
  await openGraph(page)
  await legend(page)
    .getByRole('button', { name: /^1\.3\.9/ })
    .click()
  await expect.poll(() => names(boxes(page))).toEqual(['dev/billing', 'prod/billing', 'staging/billing'])
  expect((await exportAs(page, 'Graph as DOT')).match(/\w+\/\w+(?=\\n)/g)).toEqual([
    'dev/billing',
    'prod/billing',
    'staging/billing',
  ])
  await legend(page)
    .getByRole('button', { name: /^Blocked/ })
    .click()
  await expect(page.getByRole('main')).toContainText('No stack matches')
  await page.goBack()
  await expect(boxes(page)).toHaveCount(3)
  await expect(box(page, 'dev/billing')).toBeInViewport()
})

test('takes the stack table’s filters', async ({ page }) => {
  await openGraph(page, 'repo=platform&version=<1.3')
  expect(await names(boxes(page))).toEqual(['dev/load-balancer', 'prod/load-balancer', 'staging/load-balancer'])
  await page.getByRole('button', { name: /^Clear: / }).click()
  await expect(box(page, 'prod/vpc')).toBeVisible()
})

test('leads from a stack’s page to its lineage, and narrows that to one side', async ({ page }) => {
  await open(page, '/stacks?q=prod/database')
  await link(page, 'prod/database').click()
  const neighbourhood = page.getByRole('figure', { name: 'Producers and readers' })
  await expect(neighbourhood.getByRole('list', { name: 'Producers' }).getByRole('link')).toHaveText([
    /prod\/network/,
    /prod\/secrets/,
  ])
  await link(neighbourhood, 'Show in the graph').click()
  await expect
    .poll(() => names(boxes(page)))
    .toEqual(['prod/database', 'prod/identity', 'prod/network', 'prod/secrets', 'prod/storefront'])
  await press(panel(page), 'Upstream')
  await panel(page).getByRole('checkbox', { name: 'Direct reads only' }).check()
  await expect.poll(() => names(boxes(page))).toEqual(['prod/database', 'prod/network', 'prod/secrets'])
})

test('closes groups to a bar of their versions', async ({ page }) => {
  await openGraph(page)
  await press(page, 'Folder')
  await box(page, 'platform/dev').click()
  await expect(box(page, 'platform/dev')).toHaveAttribute('aria-expanded', 'false')
  await expect(box(page, 'platform/dev')).toHaveAccessibleName(
    /9 stacks, 1 on 1\.2\.5, .* 6 on 1\.9\.8, 1 blocked, 1 broken read inside/,
  )
  await expect(box(page, 'dev/billing')).toHaveCount(0)
  await expectUsable(page)
  await find(page, 'dev bill')
  await expect(box(page, 'dev/billing')).toHaveAttribute('aria-pressed', 'true')
  await press(page, 'Wave')
  await expect(box(page, 'Last step in wave 1')).toBeVisible()
})

test('works from the keyboard alone', async ({ page }) => {
  await openGraph(page)
  await find(page, 'prod/cdn')
  await expect(panel(page).getByRole('heading', { level: 2 })).toHaveText('prod/cdn')
  await page.getByRole('button', { name: 'Export', exact: true }).focus()
  await page.keyboard.press('Tab')
  await expect(box(page, 'prod/cdn')).toBeFocused()
  await page.keyboard.press('ArrowLeft')
  await page.keyboard.press('Enter')
  await expect(panel(page).getByRole('heading', { level: 2 })).toHaveText('prod/load-balancer')
  await panel(page).getByRole('button', { name: 'Close' }).press('Escape')
  await expect(panel(page)).toHaveCount(0)
  await expect(box(page, 'prod/load-balancer')).toBeFocused()
  const width = async (): Promise<number> => (await box(page, 'prod/cdn').boundingBox())!.width
  const before = await width()
  await page.keyboard.press('+')
  await expect.poll(width).toBeGreaterThan(before * 1.2)
})

test('pans with the mouse without selecting, and fits again', async ({ page }) => {
  await openGraph(page)
  const place = async (): Promise<number[]> =>
    Object.values((await box(page, 'prod/vpc').boundingBox())!).map(Math.round)
  const [x, y, ...size] = (await place()) as [number, number]
  await page.mouse.move(x + 10, y + 5)
  await page.mouse.down()
  await page.mouse.move(x + 210, y + 55, { steps: 4 })
  await page.mouse.up()
  await expect.poll(place).toEqual([x + 200, y + 50, ...size])
  await expect(panel(page)).toHaveCount(0)
  await press(page, 'Fit to view')
  await expect.poll(place).toEqual([x, y, ...size])
})

test('opens 5,000 stacks grouped, and ungrouped draws only those in sight', async ({ page }) => {
  await serveGraph(page, teamsGraph(167))
  const workers: string[] = []
  page.on('worker', (worker) => workers.push(worker.url()))
  await openGraph(page)
  expect(workers).not.toEqual([])
  expect(await boxes(page).count()).toBeLessThan(200)
  await find(page, 'team-150/env-2/stack-7')
  await expect(box(page, 'team-150/env-2/stack-7')).toBeInViewport()
  await press(page, 'None')
  await expect(picture(page).getByRole('button', { expanded: true })).toHaveCount(0)
  await expect(box(page, 'team-150/env-2/stack-7')).toBeInViewport()
  await expect.poll(() => boxes(page).count()).toBeGreaterThan(10)
  expect(await boxes(page).count()).toBeLessThan(600)
  await press(page, 'Fit to view')
  await expect(boxes(page)).toHaveCount(1)
})

test('opens 600 stacks in folders that read each other with labels that can be read', async ({ page }) => {
  await serveGraph(page, tangledGraph(60))
  await openGraph(page)
  const group = box(page, 'live/team-7')
  await expect(group).toBeInViewport({ ratio: 0.99 })
  const scale = await group.evaluate(
    (element: HTMLElement) => element.getBoundingClientRect().width / element.offsetWidth,
  )
  expect(12 * scale).toBeGreaterThanOrEqual(9.5)
  await group.click()
  await expect(box(page, 'team-7/stack-3')).toBeInViewport()
})

test('takes a wave from the table as a filter, and counts the reads that it leaves out', async ({ page }) => {
  await open(page, '/stacks?wave=4')
  const inWave = await page.getByRole('table', { name: 'Stacks' }).getByRole('rowheader').allInnerTexts()
  await link(page, 'Show in the graph').click()
  await expect.poll(() => names(boxes(page))).toEqual([...inWave, 'Payments provider'].sort())
  await expect(page.getByRole('slider', { name: 'Wave' })).toHaveValue('0')
  await box(page, 'prod/network').click()
  await expect(panel(page)).toContainText(/Read by\s*5.*4 are outside the filter/)
})

test('draws cycles, and names as text', async ({ page }) => {
  const odd = '<img src=x onerror=alert(1)> & "é"'
  await serveGraph(
    page,
    graphWith(
      ['a', 'b', odd],
      [
        ['a', 'b'],
        ['b', odd],
        [odd, 'a'],
        ['b', 'b'],
      ],
    ),
  )
  await openGraph(page, 'stack=a&focus=a')
  await expect(boxes(page).last()).toContainText(odd)
  await expect(panel(page)).toContainText(`It is in a cycle with b and ${odd}.`)
})

test('says that it is loading, why it failed, and when there is nothing to draw', async ({ page }) => {
  const asked = new Promise<() => Promise<void>>((resolve) =>
    page.route(
      isGraphRoute,
      (route) => resolve(() => route.fulfill({ status: 503, json: { error: 'The database cannot be reached.' } })),
      { times: 1 },
    ),
  )
  await open(page, '/graph?stack=gone')
  await expect(page.getByRole('main').getByRole('status')).toHaveText('Loading the graph')
  await (
    await asked
  )()
  await expect(page.getByRole('main').getByRole('alert')).toHaveText('The database cannot be reached.')
  await expectUsable(page)
  await press(page, 'Try again')
  await expect(page.getByRole('main')).toContainText('The stack that this link names is not in the graph')

  await open(page, '/graph?q=nowhere')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('No stack matches')
  await link(page, 'Show the whole fleet').click()
  await expect(box(page, 'prod/vpc')).toBeVisible()
})

test('the routes refuse a wrong filter and an unknown stack', async ({ request }) => {
  const wrong = await request.get('/api/v1/graph?verdict=fine')
  expect([wrong.status(), (await wrong.json()).error]).toEqual([
    400,
    expect.stringContaining('"fine" is not a verdict'),
  ])
  expect((await request.get('/api/v1/graph/stacks/gone')).status()).toBe(404)
})
