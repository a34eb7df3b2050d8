import { describe, expect, it } from 'vitest'
import { Acceptances } from '@/lib/gate'
import { stateFile } from '@/lib/sample/state-file'
import { backendOf, fleetOf } from '../support/readiness'
import type { Files } from '../support/temporary'
import { gate, placesOf } from './support'

const version = '1.9.8'
const block = (address: string, body = '') => `resource "${address.replace('.', '" "')}" {\n${body}}\n`
const fleetHolding = (resources: string[], files: Files, config?: string) =>
  fleetOf({ app: { pin: version, state: stateFile('app', { version, resources }), files } }, { config })

describe('a destroy', () => {
  const [db, queue, eips] = [
    block('null_resource.db'),
    block('terraform_data.queue'),
    block('time_sleep.nat', 'count = 2\n'),
  ]
  const fleet = fleetHolding(['null_resource.db', 'terraform_data.queue', 'time_sleep.nat[0]', 'time_sleep.nat[1]'], {
    'r.tf': db + queue + eips,
  })
  const removed = (from: string, destroy: boolean) =>
    `removed {\n from = ${from}\n lifecycle {\n destroy = ${destroy}\n }\n}\n`

  it('is told from a likely rename, and what the gate prints for each makes it pass', async () => {
    const code = queue.replace('queue', 'jobs') + eips
    const { result, text } = await gate(fleet, { 'app/r.tf': code })
    const [deletion, rename] = result.occurrences.get('destroy')!
    expect([deletion.details, rename.details]).toEqual([['`null_resource.db`'], ['`terraform_data.queue`']])
    expect(text).toMatch(
      /no longer declares[^]*removed \{[^]*--accept app:null_resource\.db[^]*looks like a rename[^]*moved \{/,
    )
    const blocks = [...deletion.acceptance!.removedBlocks, rename.moves![0].block].join('\n')
    const after = await gate(fleet, { 'app/r.tf': code + blocks })
    expect([after.summary, after.result.accepted]).toEqual([
      ['passed'],
      [{ stack: 'app', by: 'removed', addresses: ['null_resource.db'] }],
    ])
  })

  it('is shown where the block stood', async () => {
    expect(placesOf((await gate(fleet, { 'app/r.tf': `# Note\n${db}${eips}` })).result)).toEqual(['app/r.tf:4'])
  })

  it.each<[string[], string[]]>([
    [['app:null_resource.db', 'app:time_sleep.nat'], []],
    [['app:null_resource.db', 'app:time_sleep.nat[1]'], ['`time_sleep.nat[0]`']],
    [['other:null_resource.db', 'app:null_resource.d', 'app:time_sleep.nat'], ['`null_resource.db`']],
  ])('with --accept %j leaves %j', async (accept, left) => {
    const { result } = await gate(fleet, { 'app/r.tf': queue }, { accept })
    expect(result.occurrences.get('destroy')?.flatMap(({ details }) => details) ?? []).toEqual(left)
    expect(result.unusedAcceptances).toEqual(accept.filter((text) => /other|\.d$/.test(text)))
  })

  it('is accepted by a removed block for its own address alone, with or without a base', async () => {
    for (const base of ['HEAD', null]) {
      const code = removed('null_resource.db', true) + removed('time_sleep.nat', false)
      const { result } = await gate(fleet, { 'app/r.tf': code }, { base })
      expect(result.occurrences.get('destroy')).toMatchObject([{ details: ['`terraform_data.queue`'] }])
    }
  })

  it('gets no removed block for fewer instances, or on a release that has none', async () => {
    expect((await gate(fleet, { 'app/r.tf': db + queue + eips.replace('2', '1') })).text).not.toContain('removed {')
    expect((await gate(fleet, { 'app/r.tf': db + queue, 'app/.terraform-version': '1.6.6' })).text).not.toContain(
      'removed {',
    )
  })

  it('lists every address', async () => {
    const addresses = Array.from({ length: 300 }, (_, index) => `null_resource.a[${index}]`)
    const { text } = await gate(fleetHolding(addresses, { 'r.tf': block('null_resource.a', 'count = 300\n') }), {
      'app/r.tf': '',
    })
    expect(addresses.filter((address) => !text.includes(`- ${address}\n`))).toEqual([])
  })

  it('of a renamed module gets one moved block', async () => {
    const call = (name: string) => `module "${name}" { source = "./m" }\n`
    const fleet = fleetHolding(['module.old.null_resource.db', 'module.old.terraform_data.queue'], {
      'r.tf': call('old'),
      'm/main.tf': db + queue,
    })
    const [{ moves }] = (await gate(fleet, { 'app/r.tf': call('new') })).result.occurrences.get('destroy')!
    expect(moves).toMatchObject([{ module: '', from: 'module.old', to: 'module.new' }])
    expect((await gate(fleet, { 'app/r.tf': call('new') + moves![0].block })).summary).toEqual(['passed'])
  })
})

it('reads --accept with colons in the name and in a key, and refuses what has no address', () => {
  const stack = { id: 'a', name: 'env:/prod/app' } as never
  expect(new Acceptances(['env:/prod/app:aws_iam_role.a["arn:aws"]']).covers(stack, 'aws_iam_role.a["arn:aws"]')).toBe(
    true,
  )
  for (const text of ['app', 'app:', ':a.b', 'app:*', 'app:a.b[x]'])
    expect(() => new Acceptances([text])).toThrow('not STACK:ADDRESS')
})

describe('an orphan', () => {
  const files = { 'r.tf': block('null_resource.db') }
  const fleet = fleetHolding(['null_resource.db'], files)
  const withOther = { ...fleet, files: { ...fleet.files, 'other/main.tf': backendOf('other') } }
  const NEW_KEY = { 'app/main.tf': `\n${backendOf('new')}\n` }

  it('is a state whose key changes', async () => {
    const { summary, text, result } = await gate(fleet, NEW_KEY)
    expect([summary, placesOf(result)]).toEqual([['failed', 'orphan app'], ['app/main.tf:5']])
    expect(text).toMatch(
      /now s3:\/\/states\/new\.tfstate\. s3:\/\/states\/app\.tfstate holds 1 object[^]*- null_resource\.db/,
    )
  })

  it('is each state when an include changes every key', async () => {
    const root = (prefix: string) =>
      `remote_state {\n backend = "s3"\n config = { bucket = "states", key = "${prefix}\${path_relative_to_include()}.tfstate" }\n}\n`
    const unit = 'include "root" { path = find_in_parent_folders("root.hcl") }\n'
    const state = (name: string) => stateFile(name, { version, resources: ['null_resource.db'] })
    const units = {
      files: {
        'root.hcl': root(''),
        'a/terragrunt.hcl': unit,
        'a/r.tf': files['r.tf'],
        'b/terragrunt.hcl': unit,
        'b/r.tf': files['r.tf'],
      },
      states: { 'a.tfstate': state('a'), 'b.tfstate': state('b') },
    }
    const { summary, result } = await gate(units, { 'root.hcl': root('v2/') })
    expect([summary, placesOf(result)]).toEqual([
      ['failed', 'orphan a', 'orphan b'],
      ['root.hcl:3', 'root.hcl:3'],
    ])
    expect((await gate(units, { 'root.hcl': 'remote_state {' })).summary[0]).toBe('not-judged')
  })

  it('is a state whose folder goes, unless that is accepted', async () => {
    expect((await gate(withOther, { app: null })).summary).toEqual(['failed', 'orphan app'])
    expect((await gate({ ...withOther, config: 'retired: s3://states/app.tfstate' }, { app: null })).summary).toEqual([
      'passed',
    ])
    expect((await gate(withOther, { app: null }, { accept: ['app:null_resource.db'] })).summary).toEqual(['passed'])
  })

  it('is not a folder that moves with its key, a state that was copied first, or an empty one', async () => {
    const moved = Object.fromEntries(Object.entries(fleet.files!).map(([path, text]) => [`moved/${path}`, text]))
    expect((await gate(fleet, { app: null, ...moved })).summary).toEqual(['passed'])
    const copied = { ...fleet, states: { ...fleet.states, 'new.tfstate': fleet.states!['app.tfstate'] } }
    expect((await gate(copied, NEW_KEY)).summary).toEqual(['passed'])
    expect((await gate(fleetHolding([], files), NEW_KEY)).summary).toEqual(['passed'])
  })

  it('is not judged when the state, or the new code, was not read', async () => {
    const conditions = ['orphan'] as const
    const unread = { ...withOther, states: { 'app.tfstate': '' } }
    expect((await gate(unread, { app: null }, { conditions })).summary).toEqual([
      'not-judged',
      '? app unreadable-state',
    ])
    expect((await gate({ files: fleet.files }, NEW_KEY, { conditions })).summary).toEqual([
      'not-judged',
      '? app no-state',
    ])
    expect((await gate(withOther, { 'app/main.tf': 'terraform {' }, { conditions })).summary).toEqual([
      'not-judged',
      '? null unreadable-code',
    ])
  })
})
