import { card, download, expect, exportAs, link, open, test } from './dashboard'

test('the big old fleet: backport or adopt, in what order, and where the pin belongs', async ({ page }) => {
  await open(page, '/')
  await expect(card(page, 'Fixes that the most stacks need')).toContainText('Apply once with 0.13')
  await page.getByRole('link', { name: /Backport or adopt/ }).click()

  const table = card(page, 'Backport or adopt?')
  const row = table
    .getByRole('row')
    .filter({ has: page.getByText('Backport', { exact: true }) })
    .first()
  await expect(row).toContainText(/\d+ breaking changes? in \d+ stacks?/)
  await row.getByRole('link', { name: /Diff and commands/ }).click()
  await expect(table).toContainText('-  required_version = "= 0.12.17"')
  await expect(table).toContainText('git tag')
  await expect(card(page, 'Exact pins in shared modules')).toContainText(
    /pin the exact version in the live repo.*requires exactly 0\.12\.17/,
  )

  await row.getByRole('link', { name: /^\d+ stacks$/ }).click()
  const stack = page.getByRole('table', { name: 'Stacks' }).getByRole('rowheader').first().getByRole('link')
  const name = await stack.innerText()
  await stack.click()
  await expect(card(page, 'Findings')).toContainText('0.12.26 is not needed first')
  await expect(card(page, 'Version')).toContainText('.terraform-version:1')
  const route = card(page, 'Steps to 1.9.8')
  await expect(route.getByRole('heading', { level: 3 })).toHaveText([
    /0\.12\.17\s+→\s+0\.13\.7/,
    /0\.13\.7\s+→\s+1\.9\.8/,
  ])

  await route.getByRole('link', { name: /^Wave/ }).first().click()
  await expect(page.locator('#step')).toContainText('terragrunt apply')
  await expect(card(page, 'All at once or phased?')).toContainText('must be upgraded together')
  const runbook = await exportAs(page, 'Markdown runbook', 'Export wave')
  expect(runbook).toContain(name)
  expect(runbook).toContain('0.13.7')

  await link(page, 'Make the releases first').click()
  await expect(card(page, 'Module releases')).toContainText('>= 0.12.17')
})

test('the upgrade that breaks someone else: the readers, the smallest fix and the partner’s notice', async ({
  page,
}) => {
  await open(page, '/')
  const partner = card(page, 'Readers to upgrade first').getByRole('row', { name: /Payments provider/ })
  await expect(partner).toContainText(/1\.5\.6\s*1\.5\.7/)
  await link(partner, 'prod/network').click()

  await expect(card(page, 'Verdict')).toContainText('Blocked')
  const findings = card(page, 'Findings')
  await expect(findings).toContainText('Upgrade prod/billing to 1.3.10')
  await expect(findings).toContainText(/Payments provider.*1\.5\.7/)
  await expect(findings).toContainText(/\.tf:\d+/)
  await expect(card(page, 'Readers and producers').getByRole('row', { name: /prod\/billing/ })).toContainText(
    'The upgrade breaks it',
  )
  await expect(card(page, 'Steps to 1.9.8')).toContainText('Waits for')

  const notice = await exportAs(page, 'Notice for outside readers')
  expect(notice).toContain('prod/network.tfstate')
  expect(notice).toContain('1.5.7')
})

test('the tag jump that destroys: the object at risk, and both ways around it', async ({ page }) => {
  await open(page, '/')
  const hazards = card(page, 'Broken or at risk today')
  await expect(hazards).toContainText('aws_lb_listener_rule.app')
  await link(hazards, 'prod/load-balancer').click()
  await expect(page.getByRole('note')).toContainText(/1\.2\.6.*v2\.0\.0/)
  await expect(
    card(page, 'Simulation of its next apply').getByRole('listitem').filter({ hasText: 'listener_rule' }),
  ).toContainText('At risk')
  expect(await exportAs(page, 'HTML report')).toContain('aws_lb_listener_rule.app')

  await card(page, 'Modules')
    .getByRole('link', { name: /load-balancer$/ })
    .click()
  await link(page, 'Compare with latest: v1.0.0').click()
  const effects = card(page, 'Effect on each consumer')
  await expect(effects).toContainText(/With 1\.2\.5\s+Can destroy 2 objects/)
  await expect(effects).toContainText('Apply v2.0.0 before v3.0.0')

  await page.getByRole('button', { name: 'To v3.0.0' }).click()
  await page.getByRole('option', { name: 'v2.0.0' }).click()
  await expect(effects).toContainText(/With 1\.2\.5\s+Moves 2 objects, destroys none/)
  await expect(effects).not.toContainText('Can destroy')

  await link(page, 'Overview').click()
  expect(await download(page, link(page, 'Markdown report'))).toContain('prod/load-balancer')
})
