import assert from 'node:assert/strict'
import { chromium, type Locator, type Page } from '@playwright/test'
import { required } from '@/lib/common/collections'
import type { Graph } from '@/lib/graph/types'
import { median, under } from '../figures'
import type { Row } from '../lab'
import { serveFleet } from '../served-fleet'
import { repeatedly, timed } from '../timing'

const RUNS = 3
const USABLE_MS = 2000
const VIEWPORT = { width: 1280, height: 800 }
const DRAGS = 6

export const graph: Row = async function* (lab) {
  const { fleet, server } = await serveFleet(lab)
  const browser = await chromium.launch({ executablePath: process.env.TFLEET_CHROMIUM ?? '/usr/bin/chromium' })
  try {
    const { nodes } = (await (await fetch(new URL('/api/v1/graph', server.url))).json()) as Graph
    assert.equal(nodes.length, fleet.stacks)
    const views = [
      { name: 'as it opens', path: '/graph' },
      { name: 'ungrouped, at one stack', path: `/graph?group=none&stack=${required(nodes[nodes.length >> 1]).id}` },
    ]
    for (const { name, path } of views) {
      const visits = await repeatedly(RUNS, async () => {
        // Each page has a context of its own, and so an empty cache.
        const page = await browser.newPage({ baseURL: server.url, viewport: VIEWPORT })
        const { time } = await timed(async () => {
          await page.goto(path, { waitUntil: 'commit' })
          await page.waitForFunction(() => document.querySelector('[data-box]'))
        })
        const longTasks = await longTasksWhilePanning(page)
        await page.close()
        return { time, longTasks }
      })
      yield under(`Graph usable, ${name}`, median(visits.map(({ time }) => time)), USABLE_MS)
      const longTasks = visits.reduce((sum, visit) => sum + visit.longTasks, 0)
      const target = { text: 'none', isMet: longTasks === 0 }
      yield { work: `Long tasks in ${RUNS * DRAGS} drags, ${name}`, measured: String(longTasks), target }
    }
  } finally {
    await browser.close()
    await server.stop()
  }
}

/** The browser reports each task of more than 50 ms. */
async function longTasksWhilePanning(page: Page): Promise<number> {
  const world = page.getByRole('group', { name: 'Dependency graph' }).locator('> div')
  await page.waitForTimeout(1000)
  const before = await placeOf(world)
  const tasks = await page.evaluateHandle(() => {
    const entries: PerformanceEntry[] = []
    new PerformanceObserver((list) => entries.push(...list.getEntries())).observe({ type: 'longtask' })
    return entries
  })
  for (let drag = 0; drag < DRAGS; drag++) {
    const direction = drag < DRAGS / 2 ? 1 : -1
    await page.mouse.move(500 - 200 * direction, 450 - 100 * direction)
    await page.mouse.down()
    await page.mouse.move(500 + 200 * direction, 450 + 100 * direction, { steps: 20 })
    await page.mouse.up()
    if (drag === 0) assert.notEqual(await placeOf(world), before, 'Dragging did not move the graph.')
  }
  await page.waitForTimeout(300)
  return tasks.evaluate((entries) => entries.length)
}

function placeOf(world: Locator): Promise<string> {
  return world.evaluate((element) => element.style.transform)
}
