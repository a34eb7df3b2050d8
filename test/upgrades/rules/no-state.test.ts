import { expect, it } from 'vitest'
import { assessStacks, findingsOf, verdictsOf, wavesOf } from '../../support/readiness'

const withBackend = (backend: string) => ({
  pin: '1.5.7',
  files: { 'main.tf': `terraform {\n  backend ${backend}\n}\n` },
})

it.each([
  ['is absent', { pin: '1.5.7' }, 'no state at the key'],
  ['is in another bucket', withBackend('"s3" {\n bucket = "other"\n key = "a"\n}'), 'outside what was scanned'],
  ['is on another backend', withBackend('"gcs" {\n bucket = "other"\n}'), 'gcs backend'],
  ['has no known location', withBackend('"s3" {}'), 'location is not known'],
])('makes a stack unverified when its state %s', async (_, app, cause) => {
  const assessment = await assessStacks('1.9.8', { app, other: '1.5.7' })
  expect(findingsOf(assessment, 'app', 'no-state')).toMatchObject([
    { severity: 'gap', message: expect.stringContaining(cause) },
  ])
  expect(verdictsOf(assessment)).toEqual({ app: 'unverified', other: 'ready' })
})

it('tells the fleet once when neither a state nor the whole code shows a stack’s reads', async () => {
  const app = withBackend('"gcs" {\n bucket = "other"\n}')
  const broken = { ...app, files: { ...app.files, 'more.tf': 'data {{' } }
  expect((await assessStacks('1.9.8', { app })).notices).toEqual([])
  expect((await assessStacks('1.9.8', { broken })).notices).toEqual([
    expect.stringContaining('may not know every state that is read'),
  ])
})

it('plans the 0.13 stop for a 0.12 stack whose state was not seen', async () => {
  const app = { ...withBackend('"gcs" {\n bucket = "other"\n}'), pin: '0.12.31' }
  expect(wavesOf(await assessStacks('1.9.8', { app }))).toEqual([['app 0.13.7'], ['app 1.9.8']])
})
