import { expect, it } from 'vitest'
import { BUCKET } from '../support/fleet'
import { assessStacks } from '../support/readiness'

const STACKS = { 'dev/app': '1.5.7', 'prod/app': '1.5.7' }
const STATE = `s3://${BUCKET}/prod/app.tfstate`

it.each([
  ['`plan.holds`', 'prod/app', (list) => `plan: { holds: [{ stacks: ${list}, reason: freeze }] }`],
  ['`plan.scope`', 'prod', (list) => `plan: { scope: ${list} }`],
  ['`plan.environment_order`', 'prod', (list) => `plan: { environment_order: ${list} }`],
  ['`environments`', 'prod/*', (list) => `environments: { live: ${list} }`],
  ['`attestations`', 'prod/app', (list) => `attestations: [{ stacks: ${list}, version: 1.5.7, date: 2020-01-01 }]`],
  ['`unknown_readers`', STATE, (list) => `unknown_readers: ${list}`],
  ['the reads of the partner `acme`', STATE, (list) => `partners: [{ name: acme, reads: ${list} }]`],
])('names the one entry under %s that matches nothing', async (setting, right, config) => {
  const slip = right.replace('prod', 'prdo')
  const { notices } = await assessStacks('1.9.8', STACKS, config(JSON.stringify([right, slip])))
  expect(notices).toEqual([`Nothing that was scanned matches \`${slip}\`, under ${setting} in tfleet.yaml.`])
})
