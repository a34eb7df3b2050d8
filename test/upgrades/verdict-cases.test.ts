import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { renderReport } from '@/lib/reports/render'
import { scanConfig } from '../support/fleet'
import { temporaryDirectory, writeFiles } from '../support/temporary'

const FOLDER = join(import.meta.dirname, '../fixtures/verdicts')
const CASES = readdirSync(FOLDER).map((name) => ({ name, ...JSON.parse(readFileSync(join(FOLDER, name), 'utf8')) }))

it.each(CASES)('$name: $why', async ({ files, bucket, target, stack: name, expect: expected }) => {
  const root = temporaryDirectory()
  const own = files['tfleet.yaml'] ?? ''
  const hasStates = Object.keys(files).some((path) => path.startsWith('state/'))
  const config = [own, !/^repos:/m.test(own) && 'repos: [live]', hasStates && `states: ["${bucket}=state"]`]
  writeFiles(root, { ...files, 'tfleet.yaml': [...config, 'modules: { offline: true }'].filter(Boolean).join('\n') })

  const assessment = (await scanConfig(join(root, 'tfleet.yaml'))).assess(target)
  const report = JSON.parse((await renderReport('json', { assessment })).body)
  const stack = report.stacks.find((candidate) => candidate.name === name)
  const findings = stack.findings.filter(({ severity }) => severity !== 'note').map(({ message }) => message)

  expect(Object.keys(expected)).not.toEqual([])
  if (expected.verdictIn) expect(expected.verdictIn, findings.join('\n')).toContain(stack.verdict)
  if (expected.warnsOf) expect(findings.join('\n')).toContain(expected.warnsOf)
  if (expected.fields) expect(stack).toMatchObject(expected.fields)
})
