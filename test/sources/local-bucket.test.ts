import { execFileSync } from 'node:child_process'
import { mkdirSync, renameSync, rmSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { openBucket } from '@/lib/sources/bucket'
import { ByteBudget } from '@/lib/sources/objects/byte-budget'
import { MAX_STATE_BYTES } from '@/lib/terraform/state/read-state'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { bucketContract, outcomeOf, outcomes, stateText } from './bucket-contract'
import { stateSource } from './settings'

const open = (directory: string) => openBucket(stateSource({ source: `states=${directory}` }))

bucketContract(async () => {
  const directory = temporaryDirectory()
  return {
    entry: { source: `states=${directory}` },
    put: (key, body) => writeFiles(directory, { [key]: body }),
    remove: (key) => writeFiles(directory, { [key]: null }),
  }
})

it('names a missing folder instead of listing nothing', async () => {
  const missing = join(temporaryDirectory(), 'missing')
  await expect((await open(missing)).list()).rejects.toThrow(`Cannot list the folder ${missing}: it does not exist.`)
})

it('does not take a copy that vanishes for deleted states', async () => {
  const directory = writeFiles(temporaryDirectory(), { 'a.tfstate': stateText() })
  const bucket = await open(directory)
  const [listed] = await bucket.list()
  rmSync(directory, { recursive: true })
  expect(outcomeOf(await bucket.read(listed!))).toBe('failed')
})

it('does not take an empty folder in the place of the copy for deleted states', async () => {
  const directory = writeFiles(temporaryDirectory(), { 'a.tfstate': stateText() })
  const bucket = await open(directory)
  const [listed] = await bucket.list()
  renameSync(directory, `${directory}.away`)
  mkdirSync(directory)
  expect(outcomeOf(await bucket.read(listed!))).toBe('failed')
})

it('follows links, but not round in circles, and passes over FIFOs', async () => {
  const elsewhere = writeFiles(temporaryDirectory(), { 'b.tfstate': stateText(2) })
  const directory = writeFiles(temporaryDirectory(), {
    'a/a.tfstate': stateText(),
    'a/up': { link: '..' },
    b: { link: elsewhere },
  })
  execFileSync('mkfifo', [join(directory, 'pipe.tfstate')])
  expect(await outcomes(await open(directory))).toEqual({ 'a/a.tfstate': 'serial 1', 'b/b.tfstate': 'serial 2' })
})

it('refuses a state past the size limit, and passes over other large files', async () => {
  const files = { 'named.tfstate': '', unnamed: stateText(1, 5000), 'disk.img': 'image' }
  const directory = writeFiles(temporaryDirectory(), files)
  for (const name of Object.keys(files)) truncateSync(join(directory, name), MAX_STATE_BYTES + 1)
  expect(await outcomes(await open(directory))).toEqual({
    'named.tfstate': 'too-large',
    unnamed: 'too-large',
    'disk.img': 'not-state',
  })
})

it('holds no more bytes than the budget, but for one larger piece alone', async () => {
  const budget = new ByteBudget(10)
  let held = 0
  const seen: number[] = []
  const work = (bytes: number) =>
    budget.holding(bytes, async () => {
      seen.push((held += bytes))
      await new Promise(setImmediate)
      held -= bytes
    })
  await Promise.all([4, 4, 4, 25, 1].map(work))
  expect(seen).toEqual([4, 8, 8, 25, 1])
})
