import { renameSync } from 'node:fs'
import { join } from 'node:path'
import { fleetOf, type StackSpecs, VALIDATION } from '../support/readiness'
import { writeFiles } from '../support/temporary'
import { card, download, expect, expectUsable, goTo, jumpTo, link, open, stackNames, test } from './dashboard'
import { changeStacks, scanNow, withServer } from './own-server'

const ODD_NAME = `<img src=x onerror=alert(1)> $(id) 'q' & é`
const MIGRATION = 'Q1 <b>&/ 100%'

test.slow()

test('a bucket alone gives versions, the graph, broken reads and the patch for each fragile reader', async ({
  page,
}) => {
  const { states } = fleetOf({
    network: { version: '1.5.7' },
    identity: { version: '1.9.8', holds: ['var'] },
    billing: { version: '1.3.9', reads: ['network'] },
    shop: { version: '1.5.6', reads: ['identity'] },
  })
  await withServer({ states }, async (url) => {
    await open(page, url)
    await expect(card(page, 'Broken or at risk today')).toContainText(
      /shop on 1\.5\.6 cannot read identity.*Upgrade shop to 1\.5\.7/,
      { timeout: 30_000 },
    )
    await expect(card(page, 'Readers to upgrade first').getByRole('row', { name: /billing/ })).toContainText('1.3.10')
    await expect(card(page, 'Graph')).toContainText('billing')
    for (const name of ['Versions', 'Readers to upgrade first', 'Graph'])
      await expect(card(page, name)).toBeInViewport()
    await expect(page.getByRole('banner')).not.toContainText('Sample')
    await expectUsable(page)
    await goTo(page, 'Modules')
    await expect(page.getByRole('main')).toContainText('Add your live repos')
  })
})

test('a saved migration follows the fleet from scan to scan', async ({ page }) => {
  const stacks: StackSpecs = {
    network: { version: '1.5.7', code: VALIDATION },
    app: { version: '1.5.6', reads: ['network'] },
    cache: '1.5.7',
    [ODD_NAME]: '1.5.7',
  }
  await withServer(fleetOf(stacks), async (url, root) => {
    async function openMigration(): Promise<void> {
      await goTo(page, 'Plan')
      await link(page, MIGRATION).click()
      await expect(page.getByRole('heading', { level: 1 })).toHaveText(MIGRATION)
    }
    async function save(): Promise<void> {
      await page.getByRole('button', { name: 'Save as migration' }).click()
      await page.getByLabel('Name').fill(MIGRATION)
      await page.keyboard.press('Enter')
    }
    const stepOf = (name: string) =>
      card(page, /^Wave/)
        .getByRole('listitem')
        .filter({ has: link(page, name) })

    await test.step('names stay text, also in commands', async () => {
      await open(page, `${url}/stacks`)
      await expect(stackNames(page).first()).toHaveText(ODD_NAME, { timeout: 30_000 })
      await link(page, ODD_NAME).click()
      await expect(card(page, 'Steps to')).toContainText(`cd './<img src=x onerror=alert(1)> $(id) '"'"'q'"'"' & é'`)
    })

    await test.step('a plan is saved once under a name, and exported', async () => {
      await open(page, `${url}/plan?target=1.9.8`)
      await save()
      await expect(page.getByRole('main')).toContainText('0 of 4 steps to 1.9.8 done')
      expect(JSON.parse(await download(page, link(page, 'Plan file'))).name).toBe(MIGRATION)
      await link(page, 'Current plan').click()
      await save()
      await expect(page.getByRole('main').getByRole('alert')).toContainText(MIGRATION)
      await page.keyboard.press('Escape')
    })

    await test.step('steps tick themselves off, and a new reader makes one unsafe', async () => {
      await jumpTo(page, 'cache')
      const cachePage = page.url()
      changeStacks(root, {
        app: { version: '1.9.8', reads: ['network'] },
        [ODD_NAME]: { pin: '1.9.8', writtenBy: '1.5.7' },
        late: { version: '1.3.9', reads: ['network'] },
      })
      writeFiles(root, { 'live/cache': null, 'states/cache.tfstate': null })
      await scanNow(page)
      await openMigration()
      await expect(page.getByRole('main')).toContainText('2 of 4 steps to 1.9.8 done. For 1 step, the stack has left')
      await link(page, 'See why, from wave 2').click()
      await expect(stepOf('network').first()).toContainText(/No longer safe: late/)
      await expectUsable(page)
      await link(stepOf('network'), 'network').click()
      await expect(card(page, `Migration: ${MIGRATION}`)).toContainText('No longer safe')
      await link(page, 'Wave 2, to 1.9.8').click()
      await page.getByRole('link', { name: /^Wave 1/ }).click()
      await expect(stepOf('app')).toContainText('Confirmed by state')
      await expect(stepOf(ODD_NAME)).toContainText('Pinned')
      await link(stepOf('cache'), 'cache').click()
      await expect(page).toHaveURL(cachePage)
    })

    await test.step('a retired stack keeps its history, and the overview burns down', async () => {
      await expect(page.getByRole('note')).toContainText('This stack is retired')
      await expect(card(page, 'History').getByRole('listitem')).toContainText([
        'Retired, on 1.5.7',
        'First seen, on 1.5.7',
      ])
      await goTo(page, 'Overview')
      await expect(card(page, 'Burn-down').getByRole('img')).toHaveAccessibleName(/upgrade: 4 on .*, 2 on /)
    })

    await test.step('a source that fails leaves the last good view, marked', async () => {
      renameSync(join(root, 'states'), join(root, 'elsewhere'))
      await scanNow(page, 'Partial')
      await goTo(page, 'Stacks')
      await expect(page.getByRole('banner')).toContainText('could not read s3://states')
      await expect(stackNames(page)).toHaveCount(4)
    })

    await test.step('the migration is deleted', async () => {
      await openMigration()
      await page.getByRole('button', { name: 'Delete', exact: true }).click()
      await page.getByRole('button', { name: 'Delete the migration' }).click()
      await expect(page.getByRole('button', { name: 'Save as migration' })).toBeVisible()
      await expect(link(page, MIGRATION)).toHaveCount(0)
    })
  })
})
