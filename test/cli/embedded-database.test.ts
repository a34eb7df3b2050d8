import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { startCli, tfleet } from '../support/cli'
import { writeFleet } from '../support/fleet'
import { fleetOf, stateOf } from '../support/readiness'
import { startS3Stub } from '../support/s3-stub'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { until } from '../support/until'

/** One folder for all, because making a database takes seconds. Its path is too long for a socket. */
describe('the embedded database', () => {
  const cwd = dirname(writeFleet(fleetOf({ app: '1.5.7', dns: '1.5.7' })))
  const dataDir = join(cwd, 'a folder with spaces', 'x'.repeat(100))
  const run = (...args: string[]) => tfleet([...args, '--data-dir', dataDir], { cwd })
  const stacksIn = async (...more: string[]) =>
    JSON.parse((await run('report', '--target', '1.9.8', '--format', 'json', ...more)).stdout).stacks

  it('is shared by two processes that make it at the same time, and is private', async () => {
    const outcomes = await Promise.all([run('scan'), run('scan')])
    expect(outcomes.map(({ code, stdout }) => [code, stdout]).sort()).toEqual([
      [0, 'Stored 2 stacks. Read 0 of 3 objects and parsed 0 folders.\n'],
      [0, 'Stored 2 stacks. Read 3 of 3 objects and parsed 2 folders.\n'],
    ])
    expect(statSync(join(dataDir, 'database')).mode & 0o777).toBe(0o700)
  })

  it('keeps the last view when a scan is killed, and the next scan goes on', async () => {
    const s3 = await startS3Stub({ 'extra.tfstate': stateOf('extra', '1.9.8') }, 'more')
    onTestFinished(s3.stop)
    s3.fault = ({ kind }) => kind === 'get' && 'hang'
    const scan = () => startCli(['scan', '--state', 's3://more', '--data-dir', dataDir], { cwd, env: s3.env })
    const killed = await scan()
    await until('a download', () => s3.requests.some(({ kind }) => kind === 'get'))
    await killed.stop('SIGKILL')
    expect(await stacksIn()).toHaveLength(2)

    s3.fault = () => false
    expect(await (await scan()).ended).toMatchObject({ code: 0, stdout: expect.stringContaining('Stored 3 stacks') })
  })

  it('never takes in the sample', async () => {
    expect((await run('scan', '--sample')).code).toBe(0)
    expect(await stacksIn()).toHaveLength(3)
    expect((await stacksIn('--sample')).length).toBeGreaterThan(50)
  })

  it('stays out of git, with everything else in the data folder', () => {
    expect(untrackedIn(cwd).filter((path) => !/^(live|states)\//.test(path))).toEqual(['tfleet.yaml'])
  })
})

function untrackedIn(folder: string): string[] {
  execFileSync('git', ['init', '--quiet', folder])
  return execFileSync('git', ['ls-files', '--others', '--exclude-standard'], { cwd: folder, encoding: 'utf8' })
    .trim()
    .split('\n')
}

describe('the .gitignore of the data folder', () => {
  // It is written before the database is opened, which a wrong URL makes quick.
  const env = { DATABASE_URL: 'none' }
  const scanInto = (dataDir: string) => tfleet(['scan', '--repo', temporaryDirectory(), '--data-dir', dataDir], { env })

  it("hides none of the user's files when the folder holds some", async () => {
    const folder = writeFiles(temporaryDirectory(), { 'main.tf': '', 'cache/git/a': '', 'saved-migrations/b': '' })
    await scanInto(folder)
    expect(untrackedIn(folder)).toEqual(['main.tf'])
  })

  it("does not replace the user's own", async () => {
    const folder = writeFiles(temporaryDirectory(), { '.gitignore': '*.tfstate\n' })
    await scanInto(folder)
    expect(readFileSync(join(folder, '.gitignore'), 'utf8')).toBe('*.tfstate\n')
  })

  it('is not made by a report from a server', async () => {
    const cwd = temporaryDirectory()
    expect((await tfleet(['report', '--target', '1.9.8'], { cwd, env })).stderr).toContain('DATABASE_URL')
    expect(existsSync(join(cwd, '.tfleet'))).toBe(false)
  })
})
