import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, describe, expect, it } from 'vitest'
import { type Summaries, summariesOf } from '@/lib/fleet/summaries'
import { pullRequest } from '../gate/support'
import { tfleet } from '../support/cli'
import { scanFleet } from '../support/fleet'
import { OUTPUTS } from '../support/output-cases'
import { fleetOf, stateOf, VALIDATION } from '../support/readiness'
import { serve, type Served } from '../support/registry-server'
import { type Files, writeFiles } from '../support/temporary'

const net = {
  pin: '1.5.7',
  state: stateOf('net', '1.5.7', { hasResource: true }),
  code: VALIDATION,
  files: { 'r.tf': 'resource "null_resource" "this" {}\n', 'outputs.tf': OUTPUTS.a },
}
const DELETION = { 'net/r.tf': '' }

describe('tfleet check --base', () => {
  const check = (...args: string[]) => tfleet(['check', ...args], { cwd: pullRequest(fleetOf({ net }), DELETION).root })

  it.concurrent.each([
    ['--base HEAD', 1, /^destroy: 1 stack/],
    ['--base HEAD --accept net:null_resource.this', 0, /Accepted losses[^]*Passed/],
    ['--base HEAD --fail-on orphan', 0, /Changed: net/],
    ['--base HEAD --format github', 1, /^::error file=net\/r\.tf,line=1,/],
    ['--base HEAD --format md', 1, /^## tfleet: failed/],
    ['--fail-on destroy --format md', 1, /^## tfleet: failed/],
    ['--fail-on destroy --target 1.9.8', 1, /^destroy: 1 stack[^]*Summary/],
    ['--base HEAD --format json', 1, /^\{/],
  ])('%s', async (args, code, output) => {
    expect(await check(...args.split(' '))).toMatchObject({ code, stdout: expect.stringMatching(output) })
  })

  it.concurrent.each([
    ['--fail-on orphan', 'needs --base'],
    ['--target 1.9.8 --format github', 'is for a gate'],
    ['--base HEAD --accept net', 'not STACK:ADDRESS'],
    ['--base nowhere', 'names no commit'],
  ])('refuses %s', async (args, words) => {
    expect(await check(...args.split(' '))).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(words),
    })
  })
})

describe('tfleet check --state DASHBOARD', () => {
  const TOKEN = 't'.repeat(32)
  const app = { version: '1.5.6', reads: ['net'], code: 'locals { a = data.terraform_remote_state.read0.outputs.a }\n' }
  const servers: Served[] = []
  afterEach(() => Promise.all(servers.splice(0).map(({ stop }) => stop())))

  /** What the real route answers, for a fleet whose repo `apps` reads the repo `network`. */
  async function dashboard(alter: (summaries: Summaries) => unknown = () => {}): Promise<string> {
    const within = (folder: string, files: Files = {}) =>
      Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text])
    const lost = { pin: '1.5.7', state: stateOf('lost', '1.5.7', { hasResource: true }) }
    const [own, theirs] = [fleetOf({ net }), fleetOf({ app, lost })]
    const { fleet, config } = await scanFleet({
      files: Object.fromEntries([...within('network', own.files), ...within('live', theirs.files)]),
      states: { ...own.states, ...theirs.states },
      config: 'repos: [live/network, live/live]',
    })
    const summaries = structuredClone(summariesOf(fleet, config.policy))
    alter(summaries)
    return listen(({ headers, url }, response) => {
      if (headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end()
      response.writeHead(url === '/api/v1/summaries' ? 200 : 404).end(JSON.stringify(summaries))
    })
  }

  async function listen(handle: Parameters<typeof serve>[0]): Promise<string> {
    servers.push(await serve(handle))
    return servers.at(-1)!.url
  }

  /** The checkout has the name of the dashboard's other repo, and tfleet.yaml names a bucket that cannot be read. */
  function check(url: string, change: Files, { args = ['--base', 'HEAD'], token = TOKEN } = {}) {
    const { root } = pullRequest({ files: fleetOf({ net }).files, config: 'states: [states=absent]' }, change)
    return tfleet(['check', '--state', url, ...args], { cwd: root, env: { TFLEET_API_TOKEN: token } })
  }

  it.each<[string, Files, number, string]>([
    ['its states', DELETION, 1, 'null_resource.this'],
    ['the outputs that another repo reads', { 'net/outputs.tf': '' }, 1, 'output a, which app reads'],
    ['the version that another repo pins', { 'net/.terraform-version': '1.9.8' }, 1, 'app on 1.5.6 cannot read net'],
    ['nothing', { 'net/more.tf': '' }, 0, 'Reads one of them: app'],
  ])('judges a change against %s', async (_, change, code, words) => {
    expect(await check(await dashboard(), change)).toMatchObject({ code, stdout: expect.stringContaining(words) })
  })

  it('leaves the faults of other repos to them, also with no base', async () => {
    const { code, stdout } = await check(await dashboard(), {}, { args: ['--fail-on', 'destroy,broken-read'] })
    expect([code, stdout]).toEqual([0, expect.stringContaining('Passed: 1 stack checked')])
  })

  it.each([
    ['a stale bucket', 'bucket', { readAt: '2020-01-01T00:00:00.000Z' }, 'stale_after'],
    ['a bucket that failed', 'bucket', { error: 'It was denied.' }, 'It was denied'],
    ['another repo that failed', 'repo', { error: 'It was denied.' }, 'It was denied'],
  ])('does not judge with %s', async (_, kind, fields, words) => {
    const url = await dashboard(({ sources }) =>
      Object.assign(
        sources.findLast((source) => source.kind === kind)!,
        fields,
      ),
    )
    const { code, stdout } = await check(url, kind === 'bucket' ? DELETION : { 'net/more.tf': '' })
    expect([code, stdout.replace(/\s+/g, ' ')]).toEqual([2, expect.stringContaining(words)])
  })

  it('says why a dashboard gives nothing', async () => {
    const refusals = await Promise.all([
      check(await dashboard(), {}, { token: '' }),
      check(await dashboard(), {}, { token: 'wrong' }),
      check(await dashboard((summaries) => Object.assign(summaries, { readerVersion: 1 })), {}),
      check(await dashboard((summaries) => Object.assign(summaries, { states: [{}] })), {}),
      check(await listen((_, response) => response.end('<html>')), {}),
    ])
    const words = ['set TFLEET_API_TOKEN', 'refuses TFLEET_API_TOKEN', 'another release', 'not in the form', 'not JSON']
    expect(refusals).toMatchObject(words.map((text) => ({ code: 2, stderr: expect.stringContaining(text) })))
  })

  it('sends the token to no other origin, and to none that only tfleet.yaml names', async () => {
    let requests = 0
    const other = await listen((_, response) => response.end(String(++requests)))
    const redirecting = await listen((_, response) => response.writeHead(302, { location: other }).end())
    expect(await check(redirecting, {})).toMatchObject({ code: 2, stderr: expect.stringContaining('redirects to') })
    const cwd = writeFiles(pullRequest(fleetOf({ net })).root, {
      'tfleet.yaml': `repos: [live]\nstates: ["${other}"]\n`,
    })
    const named = await tfleet(['check', '--base', 'HEAD'], { cwd, env: { TFLEET_API_TOKEN: TOKEN } })
    expect([named.code, named.stderr, requests]).toEqual([2, expect.stringContaining('on its command line'), 0])
  })

  it('writes the comment beside the annotations', async () => {
    const file = join(pullRequest({ files: {} }).root, 'comment.md')
    const { stdout } = await check(await dashboard(), DELETION, {
      args: ['--base', 'HEAD', '--format', 'github', '--comment', file],
    })
    expect([stdout, readFileSync(file, 'utf8')]).toEqual([
      expect.stringMatching(/^::error/),
      expect.stringMatching(/^## tfleet: failed/),
    ])
  })
})
