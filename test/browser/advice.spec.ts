// Advice must lead to the end of the job.
import { execFileSync } from 'node:child_process'
import { dirname, join } from 'node:path'
import { stateFile } from '@/lib/sample/state-file'
import { writeFleet } from '../support/fleet'
import { git } from '../support/git'
import { callOf } from '../support/providers'
import { fleetOf, requires } from '../support/readiness'
import { builtCli, startServer } from '../support/server'
import { temporaryDirectory } from '../support/temporary'
import { card, expect, goTo, jumpTo, link, open, test } from './dashboard'
import { changeStacks, saveMigration, scanElsewhere, withServer } from './own-server'

test.slow()

function paste(commands: string, cwd: string): string {
  const identity = `git() { command git -c user.name=tests -c user.email=tests@example.com "$@"; }`
  const input = `tfleet() { '${process.execPath}' '${builtCli()}' "$@"; }\n${identity}\n${commands}`
  const env = { ...process.env, XDG_CACHE_HOME: temporaryDirectory() }
  return execFileSync('sh', { cwd, env, input, encoding: 'utf8', stdio: 'pipe' })
}

test('a backport leads to its release, and that to the patch, on a server that was started with flags', async ({
  page,
}) => {
  const modules = { vpc: { 'v1.0.0': { 'main.tf': requires('>= 1.0, < 1.6') } } }
  const root = dirname(writeFleet(fleetOf({ app: { version: '1.5.7', code: callOf('vpc', 'v1.0.0') } }, { modules })))
  const flags = [
    '--repo=../live',
    '--state=states=../states',
    '--mirror=https://git.example.com/modules/=./',
    '--offline',
  ]
  const server = await startServer(flags, { cwd: join(root, 'modules') })
  try {
    await open(page, `${server.url}/?target=1.9.8`)
    await jumpTo(page, 'app')
    await link(page, 'release the backport v1.0.1').click()
    const clone = temporaryDirectory()
    git(clone, ['clone', '--quiet', join(root, 'modules', 'vpc.git'), '.'])
    paste(await card(page, 'Module releases').locator('pre').last().innerText(), clone)
    await scanElsewhere(server.url)

    await goTo(page, 'Modules')
    const table = card(page, 'Backport or adopt?')
    await expect(table).toContainText(/The release exists.*Change the refs to v1\.0\.1/)
    await expect(table).not.toContainText('backport.1')
    expect(paste(await table.locator('pre').innerText(), temporaryDirectory())).toMatch(/^\+.*ref=v1\.0\.1/m)
  } finally {
    await server.stop()
  }
})

test('lists of objects open, migrations stay in sight, and a stack is followed when it is joined to its state', async ({
  page,
}) => {
  const objects = Array.from({ length: 9 }, (_, index) => `null_resource.old${index}`)
  const stacks = {
    emptied: { pin: '1.5.7', state: stateFile('emptied', { version: '1.5.7', resources: objects }) },
    cache: '1.5.7',
    loose: { pin: '1.5.7', writtenBy: null, files: { 'main.tf': 'terraform {\n  backend "s3" {}\n}\n' } },
  }
  await withServer(fleetOf(stacks, { config: 'target: 1.9.8' }), async (url, root) => {
    await saveMigration(url, 'Under way', '1.9.8')
    await open(page, url)
    await card(page, 'Broken or at risk today').getByText('All 9 objects').click()
    await expect(card(page, 'Broken or at risk today').locator('pre')).toHaveText(objects.join('\n'))
    await link(page, 'Under way').click()
    await expect(page.getByRole('main')).toContainText('as when this plan was saved')
    await expect(page.getByRole('main')).not.toContainText('The fleet has changed')
    await jumpTo(page, 'loose')
    const oldLink = page.url()

    changeStacks(root, { loose: '1.9.8' })
    await scanElsewhere(url)
    for (const name of ['Second', 'Third', 'Fourth']) await saveMigration(url, name, '1.9.8')

    await open(page, oldLink)
    await expect(card(page, 'History').getByRole('listitem')).toContainText([
      'joined to its state',
      'First seen, on 1.5.7',
    ])
    await expect(card(page, 'Migration: Under way')).toContainText('Confirmed by state')
    await goTo(page, 'Overview')
    await expect(card(page, 'Migrations under way').getByRole('listitem').first()).toContainText(
      /Under way.*1 of 3 steps/,
    )
    await goTo(page, 'Sources')
    await expect(card(page, 'Recently retired')).toHaveCount(0)
  })
})
