// Every count on a page must equal the rows that it opens, and the same count in every export.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from '@playwright/test'
import { parse } from 'csv-parse/sync'
import { callOf } from '../support/providers'
import { fleetOf, requires, type StackSpecs, VALIDATION } from '../support/readiness'
import { writeFiles } from '../support/temporary'
import { expect, open, test } from './dashboard'
import { changeStacks, saveMigration, scanElsewhere, withServer } from './own-server'

const firstNumber = (text: string, pattern: RegExp): number => Number(pattern.exec(text)?.[1] ?? 0)
const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0)

async function exported(page: Page, query: string, format: string): Promise<string> {
  const answer = await page.request.get(new URL(`/api/v1/report?${query}&format=${format}`, page.url()).href)
  expect(answer.status(), query).toBe(200)
  return answer.text()
}

const csvOf = async (page: Page, query: string) =>
  parse<Record<string, string>>(await exported(page, query, 'csv'), { columns: true })

/** The links that show a number of stacks and open a table of them. */
function countsOn(page: Page): Promise<{ href: string; count: number }[]> {
  return page.locator('main a').evaluateAll((links: HTMLAnchorElement[]) =>
    links.flatMap(({ href, pathname, search, ariaLabel, innerText }) => {
      const opensTable = search && ['/stacks', '/upgrades', '/providers'].includes(pathname)
      const text = (ariaLabel ?? innerText).replace(/\s+/g, ' ')
      const count = /(?:^| )(\d+) stacks?$/.exec(text) ?? /^(\d+) [A-Z]/.exec(text) ?? / (\d+)$/.exec(text)
      return opensTable && count && !/(sort|page|wave=\d+&show)=/.test(search)
        ? [{ href, count: Number(count[1]) }]
        : []
    }),
  )
}

/** On all of the table's pages. */
function rowsAt(page: Page, href: string): Promise<number> {
  return page.evaluate(async (first) => {
    let rows = 0
    for (let url: string | undefined = first; url;) {
      const html = new DOMParser().parseFromString(await (await fetch(url)).text(), 'text/html')
      rows += html.querySelectorAll('table[aria-label=Stacks] tbody tr').length
      const next = html.querySelector('[aria-label="Pages of stacks"] [aria-label="Next page"]')?.getAttribute('href')
      url = next ? new URL(next, url).href : undefined
    }
    return rows
  }, href)
}

async function stacksInExports(page: Page, query: string): Promise<Record<string, number>> {
  const [json, svg, md, html, text] = await Promise.all(
    ['json', 'svg', 'md', 'html', 'text'].map((format) => exported(page, query, format)),
  )
  const report = JSON.parse(json)
  const [inMarkdown, inHtml, inText] = [md, html, text].map((document) =>
    firstNumber(document, /(\d+) (?:of \d+ )?stacks?\b/),
  )
  return {
    json: report.stacks.length,
    summary: sum(Object.values(report.summary)),
    csv: (await csvOf(page, query)).length,
    svgTitle: firstNumber(svg, />(\d+) stacks?, and/),
    svgLegend: sum([...svg.matchAll(/ \((\d+)\)<\/text>/g)].map(([, count]) => Number(count))),
    inMarkdown,
    inHtml,
    inText,
  }
}

async function expectCountsToAgree(page: Page, url: string, least: number): Promise<void> {
  await open(page, url)
  await expect(page.locator('[aria-busy=true]')).toHaveCount(0, { timeout: 60_000 })
  const counts = await countsOn(page)
  expect(counts.length, url).toBeGreaterThanOrEqual(least)
  for (const { href, count } of counts) {
    expect(await rowsAt(page, href), href).toBe(count)
    const { pathname, search } = new URL(href)
    if (pathname !== '/stacks' || count === 0) continue
    const inExports = await stacksInExports(page, search.slice(1))
    expect(inExports, href).toEqual(Object.fromEntries(Object.keys(inExports).map((name) => [name, count])))
  }
}

async function expectReadersToAgree(page: Page): Promise<void> {
  const graph = await (await page.request.get(new URL('/api/v1/graph', page.url()).href)).json()
  const report = JSON.parse(await exported(page, '', 'json'))
  for (const { id, readers } of await csvOf(page, '')) {
    const index = graph.nodes.findIndex((node) => node.id === id)
    const inJson = [...report.edges.map(({ producer }) => producer), ...report.partners.flatMap(({ reads }) => reads)]
    expect(
      [graph.edges.filter(({ producer }) => producer === index).length, inJson.filter((one) => one === id).length],
      id,
    ).toEqual([Number(readers), Number(readers)])
  }
}

test.slow()

test('on the sample', async ({ page }) => {
  await expectCountsToAgree(page, '/', 20)
  await expectReadersToAgree(page)
  await expectCountsToAgree(page, '/?target=aws@6', 10)
  await expectCountsToAgree(page, '/modules?target=google@7', 10)
  await expectCountsToAgree(page, '/upgrades?kind=binary', 5)
  await expectCountsToAgree(page, '/providers', 10)
})

test('quick search counts what the table opens, and the CSV keeps the table’s order', async ({ page }) => {
  await open(page, '/stacks')
  for (const words of ['a', 'ad', 'e1', 'prod']) {
    const { total } = await (await page.request.get(`/api/v1/search?q=${words}`)).json()
    expect(await rowsAt(page, new URL(`/stacks?q=${words}`, page.url()).href)).toBe(total)
  }
  const versions = (await csvOf(page, 'sort=-version')).map(({ version }) => version)
  expect([versions[0], versions.findLast(Boolean)]).toEqual(['1.9.8', '0.12.17'])
})

test('on a fleet with partners, waivers and a half-done migration', async ({ page }) => {
  const stacks: StackSpecs = {
    network: { version: '1.5.7', code: VALIDATION },
    app: { version: '1.5.6', reads: ['network'] },
    batch: { version: '1.5.6', reads: ['network'] },
    cache: '1.5.7',
    queue: '1.5.7',
    search: { version: '1.5.7', code: callOf('index', 'v1.0.0') },
    frozen: { version: '1.5.7', code: requires('< 1.6') },
    unread: { version: '1.5.7', writtenBy: null },
  }
  const config = `target: 1.9.8
partners: [{ name: Acme, version: 1.5.6, reads: "s3://states/network.tfstate" }]
waivers: [{ rule: required-version, stacks: frozen, reason: It goes next month }]`
  const files = { CODEOWNERS: '* @Org/Platform\napp/ @org/platform\n' }
  const modules = { index: { 'v1.0.0': { 'main.tf': requires('< 1.6') } } }
  await withServer(fleetOf(stacks, { config, files, modules }), async (url, root) => {
    await saveMigration(url, 'Spring', '1.9.8')
    changeStacks(root, { app: { version: '1.9.8', reads: ['network'] }, queue: { pin: '1.9.8', writtenBy: '1.5.7' } })
    writeFiles(root, { 'live/batch': null, 'states/batch.tfstate': null })
    const file = join(root, 'tfleet.yaml')
    writeFileSync(file, readFileSync(file, 'utf8').replace('version: 1.5.6', 'version: 1.5.7'))
    await scanElsewhere(url)

    await expectCountsToAgree(page, url, 8)
    await expectReadersToAgree(page)
    await expectCountsToAgree(page, `${url}/upgrades`, 4)
    expect(await rowsAt(page, `${url}/stacks?owner=@ORG/platform`)).toBe(7)
    expect(new Set((await csvOf(page, '')).map(({ owners }) => owners)).size).toBe(1)

    await open(page, `${url}/plan?migration=Spring`)
    const waves = await page
      .getByRole('navigation', { name: 'Waves' })
      .getByRole('link', { name: /^Wave/ })
      .allInnerTexts()
    expect(waves).toHaveLength(2)
    for (const [index, text] of waves.entries()) {
      const [done, total] = /(\d+) of (\d+) step/.exec(text)!.slice(1).map(Number)
      const query = `migration=Spring&wave=${index + 1}`
      for (const format of ['md', 'html', 'text'])
        expect(await exported(page, query, format)).toMatch(
          new RegExp(`Steps\\s+done:\\s+${done}\\s+of\\s+${total}\\.`),
        )
      const { steps } = JSON.parse(await exported(page, query, 'json')).plan.waves[index]
      expect([steps.filter(({ progress }) => progress.done).length, steps.length]).toEqual([done, total])
      expect((await csvOf(page, query)).filter(({ step_state }) => step_state === 'done')).toHaveLength(done)
    }

    await open(page, `${url}/plan?migration=Spring&wave=2`)
    await expect(page.getByRole('main')).toContainText('Done: Acme runs 1.5.7 or later')
    await expect(page.getByRole('main')).toContainText(/No longer waits for .*batch/)
    await expect(page.getByRole('main')).not.toContainText(/Waits for|batch-[\da-f]{10}/)
    const nameOf = async (query: string) =>
      (await page.request.get(`${url}/api/v1/report?download=1&${query}`)).headers()['content-disposition']
    expect(await nameOf('migration=Spring')).not.toBe(await nameOf('target=1.9.8'))
  })
})
