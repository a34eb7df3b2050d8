// Runs the scripts of the jobs in docs/gate.md, with a real dashboard and a git server that demands a login.
import { execFile, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { devNull } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { parse } from 'yaml'
import { writeFleet } from '../support/fleet'
import { git, type GitServer, makeRepo, serveRepos } from '../support/git'
import { fleetOf, stateOf } from '../support/readiness'
import { builtCli, type Server, startServer } from '../support/server'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { toolPath } from '../support/tools'

const [GITHUB, GITLAB] = readFileSync('docs/gate.md', 'utf8').match(/(?<=^```yaml\n)[^]*?(?=^```)/gm)!
const ACCEPTING = 'Remove it.\r\ntfleet-accept: app:null_resource.this\r\n$(exit 3)\r\n'
const app = {
  pin: '1.9.8',
  state: stateOf('app', '1.9.8', { hasResource: true }),
  files: { 'r.tf': 'resource "null_resource" "this" {}\n' },
}

let dashboard: Server
let host: GitServer

beforeAll(async () => {
  const vpc = makeRepo({ 'main.tf': '' })
  vpc.tag('v1.0.0')
  const tfleet = makeRepo({
    'package.json': '{ "type": "module", "scripts": { "build": "" } }',
    'dist/tfleet.js': `import ${JSON.stringify(builtCli())}\n`,
  })
  host = await serveRepos({ 'acme/vpc': vpc, 'acme/tfleet': tfleet })
  dashboard = await startServer(['--config', writeFleet(fleetOf({ app }))])
})
afterAll(async () => {
  await dashboard?.stop()
  await host.stop()
})

/** A checkout of a change that deletes a resource and calls a private module, with tfleet beside it. */
function workspace(): { live: string; base: string } {
  const root = writeFiles(temporaryDirectory(), {
    'tfleet/package.json': '{ "type": "module" }',
    'tfleet/dist/tfleet.js': `import ${JSON.stringify(builtCli())}\n`,
  })
  const repo = makeRepo(fleetOf({ app }).files, join(root, 'live'))
  repo.git('remote', 'add', 'origin', `${host.url}/acme/live.git`)
  const base = git(repo.directory, ['rev-parse', 'HEAD'])
  repo.commit({ 'app/r.tf': `module "vpc" { source = "git::${host.url}/acme/vpc.git?ref=v1.0.0" }\n` })
  return { live: repo.directory, base }
}

function run(
  script: string,
  cwd: string,
  variables: Record<string, string>,
): Promise<{ code: number; output: string }> {
  const home = temporaryDirectory()
  const env = {
    NODE_ENV: 'production' as const,
    PATH: process.env.PATH,
    HOME: home,
    TMPDIR: home,
    GIT_CONFIG_SYSTEM: devNull,
    npm_config_update_notifier: 'false',
    TFLEET_URL: dashboard.url,
    ...variables,
  }
  return new Promise((resolve) =>
    execFile('bash', ['-e', '-c', script], { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: Number(error?.code ?? 0), output: stdout + stderr }),
    ),
  )
}

it('actionlint accepts the workflow, and would refuse a wrong one', () => {
  const shellcheck = toolPath('actionlint', 'shellcheck')
  const lint = (input: string) =>
    spawnSync(toolPath('actionlint', 'actionlint'), [`-shellcheck=${shellcheck}`, '-'], { input, encoding: 'utf8' })
  expect(lint(GITHUB)).toMatchObject({ status: 0, stdout: '' })
  expect(lint(GITHUB.replace('steps.app.outputs', 'steps.other.outputs')).status).toBe(1)
})

it('the GitHub job fetches a private module, fails a destroy, and takes its acceptance from the description', async () => {
  host.login = 'x-access-token:app-token'
  const script = parse(GITHUB).jobs.gate.steps.find(({ name }) => name === 'Judge the change').run
  const { live } = workspace()
  const judge = (DESCRIPTION: string, GIT_TOKEN = 'app-token') =>
    run(script, live, { GITHUB_SERVER_URL: host.url, GIT_TOKEN, DESCRIPTION })
  expect(await judge('')).toMatchObject({ code: 1, output: expect.stringMatching(/^::error file=app\/r\.tf,line=1,/) })
  expect(await judge(ACCEPTING)).toMatchObject({ code: 0 })
  expect(readFileSync(join(live, '../comment.md'), 'utf8')).toMatch(/^## tfleet: passed[^]*null_resource\.this/)
  expect(await judge(ACCEPTING, 'wrong')).toMatchObject({ code: 2, output: expect.stringContaining('unread-module') })
})

it('the GitLab job does the same, and clones tfleet with the job token', async () => {
  host.login = 'gitlab-ci-token:job-token'
  const { live, base } = workspace()
  const judge = (description: string) =>
    run(parse(GITLAB).tfleet.script.join('\n'), live, {
      CI_SERVER_URL: host.url,
      CI_SERVER_HOST: '127.0.0.1',
      CI_JOB_TOKEN: 'job-token',
      CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
      CI_MERGE_REQUEST_DESCRIPTION: description,
    })
  expect(await judge('')).toMatchObject({ code: 1, output: expect.stringContaining('Failed: destroy') })
  expect(await judge(ACCEPTING)).toMatchObject({ code: 0 })
  expect(readFileSync(join(live, 'tfleet.md'), 'utf8')).toMatch(/^## tfleet: passed/)
})
